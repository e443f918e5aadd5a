"""What the detector remembers of a release."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct, field

from monitor.detection.alerts import Incident
from monitor.detection.counts import CHANNELS, HOUR, Now
from monitor.detection.panel import Pool
from monitor.detection.watch import Watch

GONE_AFTER = 15  # minutes in which only other releases had traffic
_HOURLY_KEEP = 0.9


class Failure(NamedTuple):
    """A regression that deserved a page. It outlasts its alert, until the release has passed anew."""

    language: str | None
    evidence: float


class Spell(NamedTuple):
    """Minutes under an alert, which no comparison with history may use."""

    channel: int
    language: str | None
    since: int
    until: int


class Release(Struct):
    name: str
    arrival: float  # utterances seen before it; 0 for a founder, which was there from the start
    last_seen: Now
    pool: Pool
    accompanied_at: int  # when it was last compared mostly with a baseline running beside it
    opening: float = 0.0  # its clean utterances just after it arrived
    gone: bool = False
    took_over: int = 0  # the clock when it last became the baseline by passing
    succeeded: bool = False  # it was the baseline, and another took over
    lingering: bool = False  # and it has kept some traffic ever since
    accepted_at: int | None = None  # the minute when it was pinned in spite of an alert
    watches: dict[str, Watch] = field(default_factory=dict)
    incidents: list[Incident] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    spells: list[Spell] = field(default_factory=list)

    def seniority(self, pin: str | None) -> tuple[bool, int, float, float, str]:
        """Sorts the best claim to be the baseline first. Traffic counts only between releases that came together."""
        return self.name != pin, -self.took_over, self.arrival, -self.opening, self.name

    def main_language(self) -> str:
        return max(self.watches, key=lambda language: self.watches[language].utterances)

    def incident(self, channel: int, language: str | None) -> Incident | None:
        return next((one for one in self.incidents if (one.channel, one.language) == (channel, language)), None)

    def failed_in(self, language: str) -> bool:
        return bool(self.failures) and any(failure.language in (None, language) for failure in self.failures)

    def alerting_in(self, language: str) -> bool:
        return bool(self.incidents) and any(incident.covers(language) for incident in self.incidents)

    def sound_channels(self, language: str, hour: int) -> list[int]:
        """The channels that were under no alert at any time in an epoch hour."""
        start, end = hour * HOUR, (hour + 1) * HOUR
        if self.accepted_at is not None and start < self.accepted_at:
            return []
        spoilt = {one.channel for one in self.incidents if one.covers(language) and one.since < end}
        for spell in self.spells:
            if spell.language in (None, language) and spell.since < end and spell.until >= start:
                spoilt.add(spell.channel)
        return [channel for channel in CHANNELS if channel not in spoilt]

    def close_hour(self, hour: int) -> None:
        for language, watch in self.watches.items():
            if watch.last_seen.minute // HOUR == hour:
                watch.earlier_hours.add(watch.this_hour, self.sound_channels(language, hour), _HOURLY_KEEP)
                watch.this_hour = watch.this_hour.empty()

    def forget(self, channel: int, language: str | None = None) -> None:
        """Drop the evidence of a fault: in one language or in all, and in the pool unless that is under alert."""
        for name, watch in self.watches.items():
            if language in (None, name) and not self.incident(channel, name):
                watch.forget(channel)
        if not self.incident(channel, None):
            self.pool.forget(channel)

    def doubt(self, language: str | None = None) -> None:
        """Drop the evidence that the release is within the margin, so that it must pass anew."""
        self.pool.doubt()
        for name, watch in self.watches.items():
            if language in (None, name):
                watch.doubt()

    def start_afresh(self) -> None:
        for channel in CHANNELS:
            self.forget(channel)
        self.doubt()

    def accept(self, now: Now) -> None:
        """Take the release as it is now to be sound. If it has failed, its better past is no longer the standard."""
        if self.failures or any(spell.until == now.minute for spell in self.spells):
            self.accepted_at = now.minute
            for watch in self.watches.values():
                watch.earlier_hours = watch.earlier_hours.empty()
        self.failures, self.lingering = [], False
        self.start_afresh()
        for watch in self.watches.values():
            watch.baseline, watch.comparison = None, "own_history"
