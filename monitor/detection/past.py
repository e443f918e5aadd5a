"""The same clock hour of earlier days, summed for each release and language without the hours under alert."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from monitor.detection.counts import CHANNELS, REGRESSION, Counts, Tally, add_scripts
from monitor.detection.drift import Drift
from monitor.detection.release import Release

_WEEK_HOURS = 7 * 24


class Days(NamedTuple):
    tally: Tally
    margins: list[float]  # by channel: what drift and the day of the week can explain


class Past:
    """Sums are made when first asked for. They hold until the hour ends or an alert opens or resolves."""

    def __init__(
        self, hour: int, history: Mapping[int, Sequence[Counts]], releases: Mapping[str, Release], drift: Drift
    ) -> None:
        self._hour, self._releases, self._drift = hour, releases, drift
        self._rows: dict[str, dict[str, dict[int, Counts]]] = {}  # by language, release and hour
        self._sums: dict[tuple[str, str], Days] = {}
        for then in sorted(history):
            for row in history[then]:
                self._rows.setdefault(row.language, {}).setdefault(row.release, {})[then] = row
        if drift.hour != hour:
            drift.begin(hour)
            self._measure_drift()

    def days(self, release: Release, language: str) -> Days | None:
        if release.name not in self._rows.get(language, ()):
            return None
        key = release.name, language
        if key not in self._sums:
            self._sums[key] = self._sum(release, language)
        return self._sums[key]

    def _sound(self, release: Release, language: str) -> list[tuple[int, Tally, list[int]]]:
        rows = self._rows[language][release.name]
        return [(then, Tally.of(row), release.sound_channels(language, then)) for then, row in rows.items()]

    def _sum(self, release: Release, language: str) -> Days:
        total, weekday, days = Tally.empty(), Tally.empty(), [0 for _ in CHANNELS]
        scripts: dict[str, float] = {}
        total.scripts = scripts
        for then, tally, channels in self._sound(release, language):
            total.add(tally, channels)
            if (self._hour - then) % _WEEK_HOURS == 0:
                weekday.add(tally, channels)
            if REGRESSION in channels:
                add_scripts(scripts, tally.scripts)
            for channel in channels:
                days[channel] += 1
        margins = [self._drift.margin(language, c, days[c]) * _weekday_excess(total, weekday, c) for c in CHANNELS]
        return Days(total, margins)

    def _measure_drift(self) -> None:
        """Learn from the release that has the most of each language's history."""
        for language, by_release in sorted(self._rows.items()):
            known = [name for name in sorted(by_release) if name in self._releases]
            if not known:
                continue
            name = max(known, key=lambda name: sum(row.eligible for row in by_release[name].values()))
            sound = self._sound(self._releases[name], language)
            for c in CHANNELS:
                days = [(day.eligible[c], day.votes[c]) for _, day, kept in sound if c in kept and day.eligible[c]]
                self._drift.learn(language, c, days)


def _weekday_excess(total: Tally, weekday: Tally, channel: int) -> float:
    """How much higher the rate is on this day of the week, less one standard error."""
    votes = weekday.votes[channel]
    if not votes:
        return 1.0
    expected = weekday.eligible[channel] * total.votes[channel] / total.eligible[channel]
    return max((votes - sqrt(votes)) / expected, 1.0)
