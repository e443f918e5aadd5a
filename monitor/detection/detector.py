"""The detector: closed minutes in, alerts and standings out. Its state depends on the counts alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp

import msgspec

from monitor.detection import trial
from monitor.detection.alerts import Alert, Incident
from monitor.detection.baselines import Baselines
from monitor.detection.counts import ABSENT, HOUR, Counts, History, Now, Tally
from monitor.detection.escalation import page
from monitor.detection.past import Past
from monitor.detection.release import Release
from monitor.detection.roster import Roster, State
from monitor.detection.settings import Settings
from monitor.detection.standings import Standing, standings
from monitor.detection.watch import Reference
from monitor.errors import InputError

FORMAT = 1
_LATEST = 100  # utterances of a language over which the releases' shares are measured


class _Saved(msgspec.Struct):
    format: int
    state: msgspec.Raw


class Detector:
    def __init__(self, settings: Settings, state: State | None = None) -> None:
        self._settings = settings
        self._state = state or State()
        self._roster = Roster(self._state)
        self._baselines = Baselines(settings, self._earlier_days)
        self._resolved: list[Alert] = []
        self._past: Past | None = None
        self._history: History = lambda _: {}

    @classmethod
    def load(cls, settings: Settings, data: bytes) -> Detector:
        """Continue from `dump`. Raises InputError if the data is damaged or in another format."""
        try:
            saved = msgspec.json.decode(data, type=_Saved)
            if saved.format != FORMAT:
                raise InputError(f"the detector's saved state has format {saved.format}; this version reads {FORMAT}")
            return cls(settings, msgspec.json.decode(saved.state, type=State))
        except msgspec.DecodeError as error:
            raise InputError(f"the detector's saved state is damaged: {error}") from None

    def dump(self) -> bytes:
        """The state as JSON. Resolved alerts are no part of it."""
        return msgspec.json.encode({"format": FORMAT, "state": self._state})

    def step(self, minute: int, rows: Sequence[Counts], history: History) -> None:
        """Take a closed minute, later than the last, with one row for each language and release that had traffic."""
        if not rows:
            return
        self._history = history
        now = self._advance(minute)
        tallies: dict[str, dict[str, Tally]] = {}
        for row in sorted(rows, key=lambda row: (row.language, row.release)):
            tallies.setdefault(row.language, {})[row.release] = Tally.of(row)
        self._roster.admit(tallies, now)
        compared: dict[str, dict[str, tuple[Tally, Reference]]] = {}
        for language, by_release in tallies.items():
            self._compare(language, by_release, compared, now)
        for release in self._state.releases.values():
            if not release.gone or release.incidents:
                self._judge(release, compared.get(release.name, {}), now)

    def alerts(self) -> list[Alert]:
        """The open alerts and those resolved since the detector was made or loaded, oldest first."""
        found = list(self._resolved)
        for release in self._state.releases.values():
            for incident in release.incidents:
                found += incident.alerts(release.name)
        return sorted(found, key=lambda a: (a.fired_at, a.release, a.kind, a.language or "", a.severity == "page"))

    def standings(self) -> list[Standing]:
        """A row for each release, followed by one for each of its languages."""
        return standings(list(self._state.releases.values()), self._roster, self._settings)

    def _advance(self, minute: int) -> Now:
        state, last = self._state, self._state.now
        if last is not None and minute <= last.minute:
            raise ValueError(f"minute {minute} does not come after minute {last.minute}")
        now = state.now = Now(minute, last.clock + 1 if last else 1)
        if last is not None and minute - last.minute > HOUR:
            self._roster.note_gap()
        if state.pin != self._settings.baseline:
            self._pin(now)
        if last is not None and last.minute // HOUR != minute // HOUR:
            for release in state.releases.values():
                release.close_hour(last.minute // HOUR)
            self._roster.prune(now)
            self._past = None
        return now

    def _pin(self, now: Now) -> None:
        """Pinning a release accepts it as it is: its alerts resolve, and all must pass anew against it."""
        self._state.pin = self._settings.baseline
        self._roster.reorder()
        if self._state.pin not in self._state.releases:
            return
        pinned = self._state.releases[self._state.pin]
        for incident in list(pinned.incidents):
            self._resolve(pinned, incident, True, now)
        pinned.accept(now)
        for release in self._state.releases.values():
            release.doubt()

    def _compare(
        self,
        language: str,
        tallies: Mapping[str, Tally],
        compared: dict[str, dict[str, tuple[Tally, Reference]]],
        now: Now,
    ) -> None:
        """Pair each running release's minute in one language with its reference."""
        ranked = self._roster.ranked(language)
        keep = exp(-sum([tally.traffic for tally in tallies.values()]) / _LATEST)
        for release in ranked:  # seniors first, so their volumes are up to date for the juniors
            if release.gone:
                continue
            watch, own = release.watches[language], tallies.get(release.name, ABSENT)
            watch.volume = watch.volume * keep + own.traffic
            if reference := self._baselines.reference(release, language, ranked, tallies, now.minute):
                compared.setdefault(release.name, {})[language] = own, reference
            if own is not ABSENT:
                watch.note(own, now)

    def _judge(self, release: Release, compared: trial.Compared, now: Now) -> None:
        already_open = len(release.incidents)
        trial.weigh(release, compared, self._settings, now)
        if len(release.incidents) != already_open:
            self._past = None
        if release.incidents:
            for incident, recovered in trial.finished(release, compared, now):
                self._resolve(release, incident, recovered, now)
            page(release, now)
        if release.failures:
            trial.acquit(release)
        self._roster.promote(release, now)

    def _resolve(self, release: Release, incident: Incident, recovered: bool, now: Now) -> None:
        self._resolved += incident.alerts(release.name, now.minute)
        trial.resolve(release, incident, recovered, now)
        if incident.proven and recovered and (incident.comparison == "own_history" or self._roster.leads(release)):
            release.failures = [failure for failure in release.failures if failure.language != incident.language]
        self._past = None

    def _earlier_days(self) -> Past:
        if self._past is None:
            assert self._state.now is not None
            hour = self._state.now.minute // HOUR
            self._past = Past(hour, self._history(hour), self._state.releases, self._state.drift)
        return self._past
