"""Alerts as they are stored, and bringing them in line with the detector.

The detector may go over the same minutes again with more data, and tell a slightly different story. What has been
stored may have paged someone, so an episode keeps its id and its start, and is never taken back, only resolved.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

import orjson

from monitor.detection.alerts import Alert

GOING_ON_SECONDS = 15 * 60  # an alert with evidence this recent is still going on
TIMES = ("fired_at", "resolved_at", "since", "last_evidence")


def rfc3339(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True)
class Episode:
    """One severity of one alert, from firing to resolving. Times are epoch seconds."""

    kind: str
    severity: str
    release: str | None  # None for an alert on the monitor itself
    language: str | None
    fired_at: int
    resolved_at: int | None
    since: int
    last_evidence: int
    rule: str = ""
    baseline: str = ""
    comparison: str = ""
    evidence: float = 0.0
    script: str = ""
    summary: str = ""

    @classmethod
    def of(cls, alert: Alert, rule: str) -> Episode:
        """The detector's minutes are dated by when they end, which is when their evidence is in."""
        resolved_at = None if alert.resolved_at is None else (alert.resolved_at + 1) * 60
        times = (alert.fired_at + 1) * 60, resolved_at, alert.since * 60, (alert.last_evidence + 1) * 60
        facts = alert.baseline, alert.comparison, alert.evidence, alert.script
        return cls(alert.kind, alert.severity, alert.release, alert.language, *times, rule, *facts)

    @property
    def labels(self) -> tuple[str, str, str | None, str | None]:
        return self.kind, self.severity, self.release, self.language

    @property
    def id(self) -> str:
        return hashlib.sha256(orjson.dumps([*self.labels, self.fired_at])).hexdigest()[:16]

    def as_json(self) -> dict[str, object]:
        """With its id, and times in RFC 3339."""
        values = asdict(self)
        times = {name: rfc3339(values[name]) for name in TIMES if values[name] is not None}
        return {"id": self.id} | values | times

    def overlaps(self, other: Episode) -> bool:
        ends = [episode.resolved_at for episode in (self, other) if episode.resolved_at is not None]
        return self.labels == other.labels and all(max(self.fired_at, other.fired_at) <= end for end in ends)


def reconcile(stored: Sequence[Episode], found: Iterable[Episode], until: int) -> list[Episode]:
    """The episodes to write, given what the detector `found` in the minutes before `until`."""
    current = {episode.id: episode for episode in stored}
    confirmed = set()
    for new in sorted(found, key=lambda episode: episode.fired_at):
        matches = [old for old in current.values() if old.overlaps(new)]
        merged = _merge(max(matches, key=lambda old: old.fired_at), new) if matches else new
        current[merged.id] = merged
        confirmed.add(merged.id)
    for key, old in current.items():
        if old.resolved_at is None and key not in confirmed and until >= old.last_evidence + GOING_ON_SECONDS:
            current[key] = replace(old, resolved_at=old.last_evidence + GOING_ON_SECONDS)
    before = set(stored)
    return [episode for episode in current.values() if episode not in before]


def _merge(old: Episode, new: Episode) -> Episode:
    if old.resolved_at is None:
        return replace(new, fired_at=old.fired_at, last_evidence=max(old.last_evidence, new.last_evidence))
    if new.resolved_at is None and new.last_evidence > old.resolved_at:  # it had not ended after all
        return replace(new, fired_at=old.resolved_at + 60)
    return old
