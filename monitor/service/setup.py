"""The configuration that `run`, `replay` and `demo` share."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from monitor.adapters.store import streams
from monitor.adapters.store.database import Database
from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.sealing import Retention
from monitor.adapters.store.secret import shared_secret
from monitor.adherence.rule import Rule
from monitor.config import Config
from monitor.counting.counter import Counter, Pipeline
from monitor.detection.settings import Settings
from monitor.errors import InputError
from monitor.limits import Limits
from monitor.records.fields import EventFields, SettingsFields

_BUILT_IN = ("language", "release", "length", "hint")


@dataclass(frozen=True)
class Setup:
    pipeline: Pipeline = field(default_factory=Pipeline)
    detector: Settings = field(default_factory=Settings)
    retention: Retention = field(default_factory=Retention)
    secret: str | None = field(default=None, repr=False)

    @classmethod
    def read(
        cls, config: Config, rule: Rule, labels: tuple[str, ...], baseline: str | None, secret: str | None
    ) -> Setup:
        if taken := [label for label in labels if label in _BUILT_IN]:
            raise InputError(f"--labels: {taken[0]!r} is a built-in dimension; map the label to another name")
        fields = config.table("event_fields", EventFields), config.table("settings_fields", SettingsFields)
        detector = config.table("detector", Settings)
        return cls(
            Pipeline(rule, *fields, labels, config.table("limits", Limits)),
            replace(detector, baseline=baseline or detector.baseline),
            config.table("retention", Retention),
            secret,
        )

    def counter(self, database: Database, *, files: bool, mix: bool) -> Counter:
        """Make the store ready to take `files` or a topic, and a counter for it."""
        migrate(database)
        if not mix:
            streams.refuse_to_mix(database, files=files)
        counter = Counter(self.pipeline, self.secret or shared_secret(database))
        counter.reserve_releases(streams.established_releases(database, self.pipeline.limits.releases // 2))
        return counter
