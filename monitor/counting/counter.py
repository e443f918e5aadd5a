"""The pipeline that Kafka and files share: decode, join, check, vote, tally."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from monitor.adherence.batch import CAUSES, SCRIPTS, Judge, Verdicts
from monitor.adherence.rule import Rule
from monitor.counting import dimensions
from monitor.counting.event_ids import Windows, repeats
from monitor.counting.intake import Batch, Intake
from monitor.counting.names import Coded, Names
from monitor.counting.outcomes import OUTCOME_BY_REASON, REASONS
from monitor.counting.places import Places
from monitor.counting.preferences import NO_SETTINGS, Preferences
from monitor.counting.profiles import Profiles
from monitor.counting.tally import DAY_SECONDS, Columns, Groups, Tally
from monitor.counting.users import NOBODY, Users
from monitor.counting.voting import Ballots, Voters
from monitor.limits import Limits
from monitor.records.batches import NO_TIME, Raw, Settings, Tags
from monitor.records.events import EventDecoder
from monitor.records.fields import EventFields, SettingsFields
from monitor.records.settings import SettingsDecoder

_DAY_MS = DAY_SECONDS * 1000


@dataclass(frozen=True)
class Pipeline:
    """Everything that decides how a record is counted."""

    rule: Rule = field(default_factory=Rule)
    event_fields: EventFields = field(default_factory=EventFields)
    settings_fields: SettingsFields = field(default_factory=SettingsFields)
    labels: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Violators:
    """Stored violations, summed by user and day, earliest day first."""

    users: NDArray[np.uint64]
    days: NDArray[np.int64]
    violations: NDArray[np.int64]
    utterances: NDArray[np.float32]


class Counter:
    """Holds what is known of users, and turns batches of events into tallies."""

    def __init__(self, pipeline: Pipeline, secret: str) -> None:
        self.limits = limits = pipeline.limits
        self.events = EventDecoder(pipeline.event_fields, pipeline.labels, limits)
        self.settings = SettingsDecoder(pipeline.settings_fields, limits)
        self.users = Users(secret, limits.users)
        self._rule = pipeline.rule.version
        self._judge = Judge(pipeline.rule)
        self._profiles = Profiles(self._judge, limits.language_lists)
        self._preferences = Preferences(limits.users)
        self._voters = Voters()
        self._releases = Names(limits.releases, limits.name_length)
        self._labels = {key: Names(limits.label_values, limits.name_length) for key in pipeline.labels}

    def apply_settings(self, raw: Raw) -> Settings:
        """Take in changes of settings, and return them as decoded."""
        settings = self.settings.decode(raw)
        rows = self.users.admit(self.users.pseudonyms(settings.user_id))
        sent = np.full(rows.size, NO_TIME) if raw.timestamps is None else raw.timestamps[settings.positions]
        self._preferences.change(rows, self._profiles.of(settings.languages), settings.ts, sent)
        return settings

    def languages_of(self, pseudonyms: NDArray[np.uint64], now_ms: int) -> list[Tags]:
        """The users' settings at present."""
        rows = self.users.find(pseudonyms)
        return self._profiles.tags(self._preferences.at(rows, np.full(rows.size, now_ms)))

    def reserve_releases(self, last_days: Mapping[str, int]) -> None:
        """Give established releases their places before new names can take them."""
        for release, day in last_days.items():
            self._releases.admit(release, day)

    def forget_votes(self) -> None:
        self._voters = Voters()

    def learn(self, violators: Violators) -> None:
        """Take in violations that were counted elsewhere, or before a restart."""
        rows = self.users.admit(violators.users)
        held = rows != NOBODY
        self._voters.learn(rows[held], violators.days[held], violators.violations[held], violators.utterances[held])

    def intake(self) -> Intake:
        return Intake(self.events, self.users, self.limits.future_days)

    def decode(self, raw: Raw, now_ms: int) -> Batch:
        """A batch that is at hand all at once."""
        intake = self.intake()
        intake.add(raw)
        return intake.finish(now_ms)

    def count(self, events: Batch, stream: str, places: Places, windows: Windows) -> Tally:
        """Count a batch that holds at least one record."""
        reason = events.fault.astype(np.int32)
        reason[repeats(events.event_ids, places, windows)] = REASONS.index("repeated_event_id")
        rows, profiles = self._join(events, utterance=reason == 0)
        verdicts = self._judge(events.texts, np.maximum(profiles, 0), events.detected_language)
        unscored = np.where(verdicts.usable, ~verdicts.scored * REASONS.index("empty"), self._profiles.reason(profiles))
        if self.users.full:
            unscored[(rows == NOBODY) & (profiles == NO_SETTINGS)] = REASONS.index("too_many_users")
        reason = np.where(reason == 0, unscored, reason)
        ballots = self._vote(rows, events.ts // _DAY_MS, verdicts)

        day = int(np.median(events.ts[:: 1 + events.ts.size // 100])) // _DAY_MS
        shared = {
            "rule": Coded(np.zeros(rows.size, np.int8), [self._rule]),
            "language": self._profiles.language(profiles),
            "release": self._releases.encode(events.release, day),
            "script": Coded(verdicts.script, SCRIPTS),
            "cause": Coded(verdicts.cause, CAUSES),
        }
        hints = events.hint and dimensions.hint_scenarios(events.hint, self._profiles.spoken(profiles))
        keys = shared | {
            "length": dimensions.lengths(verdicts.length),
            "hint": hints or Coded(np.zeros(rows.size, np.int8), dimensions.HINTS),
            "labels": self._label_sets(events, day),
            "reason": Coded(reason, REASONS),
            "tag": self._profiles.unknown_tag(profiles),
        }
        minute = events.ts // 60_000
        groups = Groups([minute, *(column.codes for column in keys.values())])
        keys["outcome"] = Coded(reason, list(OUTCOME_BY_REASON.values()))
        counts = {name: column.take(groups.sample) for name, column in keys.items()}
        counts |= {"time": pa.array(minute[groups.sample] * 60), **_sums(groups, verdicts, ballots)}

        at = np.flatnonzero(verdicts.violation)
        violations = {name: column.take(at) for name, column in shared.items()} | {
            "time": pa.array(events.ts[at] // 1000),
            "code_points": pa.FixedSizeListArray.from_arrays(verdicts.characters[at].ravel(), 3),
            "user": pa.array(events.pseudonyms[at]),
            "user_utterances": pa.array(ballots.utterances[at]),
            "vote": pa.array(ballots.eligible[at]),
            "stream": pa.repeat(pa.scalar(stream), at.size),
            "partition": pa.array(places.partitions[at]),
            "offset": pa.array(places.offsets[at]),
        }
        return Tally(counts, violations, groups.of[at])

    def _join(self, events: Batch, utterance: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Each event's user and profile. An event's own languages override the user's settings."""
        rows = self.users.find(events.pseudonyms)
        profiles = self._preferences.at(rows, events.ts)
        if events.languages is not None:
            own = self._profiles.of(events.languages)
            profiles = np.where(own == NO_SETTINGS, profiles, own)
            new = np.flatnonzero((rows == NOBODY) & (own != NO_SETTINGS) & utterance)
            rows[new] = self.users.admit(events.pseudonyms[new])
        profiles[~utterance] = NO_SETTINGS
        return rows, profiles

    def _vote(self, rows: NDArray[np.int64], days: NDArray[np.int64], verdicts: Verdicts) -> Ballots:
        """Only users who are held vote: nothing could stop the others from voting again."""
        size = rows.size
        ballots = Ballots(*(np.zeros(size, kind) for kind in (np.bool_, np.bool_, np.uint8, np.float32)))  # type: ignore[arg-type]
        at = np.flatnonzero(verdicts.usable & (rows != NOBODY))
        if at.size:
            read = (rows, days, verdicts.scored, verdicts.violation, verdicts.examined, verdicts.signals)
            cast = self._voters.observe(*(column[at] for column in read))  # type: ignore[arg-type]
            for name, column in vars(cast).items():
                getattr(ballots, name)[at] = column
        return ballots

    def _label_sets(self, events: Batch, day: int) -> Coded:
        """Each event's configured labels as one JSON object."""
        if not self._labels:
            return Coded(np.zeros(events.ts.size, np.int8), ["{}"])
        columns = {key: names.encode(events.labels[key], day) for key, names in self._labels.items()}
        groups = Groups([column.codes for column in columns.values()])
        sets = pa.table({key: column.take(groups.sample) for key, column in sorted(columns.items())}).to_pylist()
        return Coded(groups.of, [orjson.dumps(labels).decode() for labels in sets])


def _sums(groups: Groups, verdicts: Verdicts, ballots: Ballots) -> Columns:
    signals = verdicts.signals & verdicts.examined
    return {
        "records": groups.sum(slice(None)),
        "eligible": groups.sum(ballots.eligible),
        "habitual": groups.sum(ballots.habitual & verdicts.scored),
        "signals": groups.sum_signals(signals),
        "signals_examined": groups.sum_signals(verdicts.examined),
        "signals_eligible": groups.sum_signals(ballots.signal_eligible),
        "signals_votes": groups.sum_signals(ballots.signal_eligible & signals),
    }
