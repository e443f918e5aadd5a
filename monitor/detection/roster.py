"""The known releases: who arrived, who has gone, and who is senior in each language."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct, field

from monitor.detection.counts import CHANNELS, DAY, REGRESSION, Now, Tally
from monitor.detection.drift import Drift
from monitor.detection.panel import Panel, Pool
from monitor.detection.release import GONE_AFTER, Release
from monitor.detection.watch import Watch

_HEAD_START = 20  # utterances; a release that arrives before there have been this many is a founder too
_OPENING = 200  # utterances over which releases that arrived together are ranked
_KEPT = 15 * DAY  # after a release has gone: a day longer than its history is of use
_FAILURE_KEPT = 90 * DAY
_MOST_GONE = 200


class State(Struct):
    """All that a detector carries from one minute to the next."""

    pin: str | None = None
    now: Now | None = None
    utterances: float = 0.0
    discounted: float = 0.0  # utterances of false starts, which are no longer among `utterances`
    releases: dict[str, Release] = field(default_factory=dict)
    drift: Drift = field(default_factory=Drift)


class Roster:
    def __init__(self, state: State) -> None:
        self._state = state
        self._ranked: dict[str, list[Release]] = {}

    def ranked(self, language: str) -> list[Release]:
        """The releases that have served a language, most senior first."""
        if language not in self._ranked:
            serving = [release for release in self._state.releases.values() if language in release.watches]
            self._ranked[language] = sorted(serving, key=lambda release: release.seniority(self._state.pin))
        return self._ranked[language]

    def leads(self, release: Release) -> bool:
        return self.ranked(release.main_language())[0] is release

    def reorder(self) -> None:
        self._ranked.clear()

    def note_gap(self) -> None:
        """A few utterances before a long silence may come from a slow clock, so they earn no seniority."""
        state = self._state
        if state.discounted + state.utterances < _OPENING:
            state.discounted, state.utterances = state.discounted + state.utterances, 0.0
            for release in state.releases.values():
                release.arrival = release.opening = 0.0
            self.reorder()

    def admit(self, tallies: Mapping[str, Mapping[str, Tally]], now: Now) -> None:
        """Note who has traffic in this minute, by language and release, and who has now gone."""
        state, before = self._state, self._state.utterances
        for language, by_release in tallies.items():
            for name, tally in by_release.items():
                release = state.releases.get(name)
                if release is None:
                    arrival = before if before >= _HEAD_START else 0.0
                    release = state.releases[name] = Release(name, arrival, now, Pool(now.clock), now.clock)
                if release.gone and now.clock - release.last_seen.clock > DAY:  # the name may mean something new
                    release.lingering = False
                    release.start_afresh()
                release.last_seen, release.gone = now, False
                if language not in release.watches:
                    release.watches[language] = Watch(Panel(now.clock), now, now)
                    self.reorder()
                if before < release.arrival + _OPENING:
                    release.opening += tally.utterances[REGRESSION] - tally.violations
                    self.reorder()
                state.utterances += tally.traffic
        for release in state.releases.values():
            if not release.gone and now.clock - release.last_seen.clock >= GONE_AFTER:
                release.gone = True
                for watch in release.watches.values():
                    watch.volume = 0.0

    def promote(self, release: Release, now: Now) -> None:
        """Let a release take over if it has passed, is under no alert, and its baseline no longer runs beside it."""
        alone = now.clock - release.accompanied_at >= GONE_AFTER
        if not (alone and release.pool.within_margin) or release.incidents or release.failures or release.lingering:
            return
        predecessor = self.ranked(release.main_language())[0]
        if predecessor is release or predecessor.name == self._state.pin:
            return
        predecessor.succeeded, predecessor.lingering = True, not predecessor.gone
        release.took_over = now.clock
        self.reorder()

    def prune(self, now: Now) -> None:
        """Forget what is too old to be of use, so that the state stays bounded."""
        releases = self._state.releases
        gone = [release for release in releases.values() if release.gone]
        gone.sort(key=lambda one: (one.name == self._state.pin, self.leads(one), bool(one.failures), one.last_seen))
        for place, release in enumerate(reversed(gone)):
            away = now.clock - release.last_seen.clock
            if place >= _MOST_GONE or away > (_FAILURE_KEPT if release.failures else _KEPT):
                del releases[release.name]
            elif away > DAY:
                for channel in CHANNELS:
                    release.forget(channel)
        for release in releases.values():
            release.spells = [spell for spell in release.spells if now.minute - spell.until <= _KEPT]
        self.reorder()
