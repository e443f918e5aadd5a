"""What each release is compared with, language by language.

In order of preference: the most senior sound release that runs beside it; the same hour of earlier days; and,
while there are no earlier days, earlier hours with a wide margin.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import sqrt

from monitor.detection.counts import ABSENT, CHANNELS, HOUR, REGRESSION, Comparison, Tally
from monitor.detection.evidence import BETS
from monitor.detection.past import Past
from monitor.detection.release import Release
from monitor.detection.settings import Settings
from monitor.detection.watch import Reference

_SIGNAL_MARGIN = 1.25  # common signals follow users, not utterances, so they scatter more than violations
_ROUGH_MARGIN = 2.0  # covers the time of day
_ROUGH_WEIGHT = 4  # earlier hours count as this many times the release's own minute
_LIVE_SHARE = 0.05  # of the release's own traffic: a baseline with less is no use beside it,
_LIVE_UTTERANCES = 100  # unless it has this many in the minute
_FAIR_SHARE = 0.25  # of the longest history on offer: a release with less is passed over
_LEAST_MINUTES = 5  # of the release's own traffic: a history with less is too short


class Baselines:
    def __init__(self, settings: Settings, past: Callable[[], Past]) -> None:
        self._pin, self._past = settings.baseline, past
        least = max((1 + settings.min_change) / BETS[0], 1.0)  # the smallest bet is then on the minimum change
        self._margins = [least if channel == REGRESSION else least * _SIGNAL_MARGIN for channel in CHANNELS]
        self._rough_margins = [margin * _ROUGH_MARGIN for margin in self._margins]

    def reference(
        self, release: Release, language: str, ranked: Sequence[Release], tallies: Mapping[str, Tally], minute: int
    ) -> Reference | None:
        """`ranked` is the language's releases, most senior first, and `tallies` their rows in this minute."""
        seniors = self._running_seniors(release, language, ranked)
        least = release.watches[language].volume * _LIVE_SHARE
        for senior in seniors:
            tally = tallies.get(senior.name, ABSENT)
            if senior.watches[language].volume >= least or tally.traffic >= _LIVE_UTTERANCES:
                return Reference(senior.name, "concurrent", tally, 1.0, self._margins)
        if release.name not in tallies:
            return None
        own, sources = tallies[release.name], _sources(release, language, ranked)
        found = self._earlier_days(release, language, sources, own, minute)
        found = found or self._earlier_hours(release, language, sources, own)
        if found is None and seniors:
            return Reference(seniors[0].name, "concurrent", tallies.get(seniors[0].name, ABSENT), 1.0, self._margins)
        return found

    def _running_seniors(self, release: Release, language: str, ranked: Sequence[Release]) -> list[Release]:
        """A pinned baseline has no stand-in. One that was replaced is not held to its successor's standard."""
        seniors: list[Release] = []
        if release.lingering and ranked[0].name != self._pin:
            return seniors
        for senior in ranked:
            if senior is release:
                break
            if not (senior.gone or senior.failed_in(language) or (senior is not ranked[0] and senior.incidents)):
                seniors.append(senior)
            if senior.name == self._pin:
                break
        return seniors

    def _earlier_days(
        self, release: Release, language: str, sources: Sequence[Release], own: Tally, minute: int
    ) -> Reference | None:
        past = self._past()
        offers = {source.name: days for source in sources if (days := past.days(source, language))}
        name = self._choose({name: days.tally for name, days in offers.items()}, own)
        if name is None:
            return None
        margins = [least * drift for least, drift in zip(self._margins, offers[name].margins, strict=True)]
        unused = min(max(minute - release.watches[language].last_seen.minute, 1), minute % HOUR + 1)
        return Reference(name, _comparison(release, name), offers[name].tally, unused / HOUR, margins)

    def _earlier_hours(
        self, release: Release, language: str, sources: Sequence[Release], own: Tally
    ) -> Reference | None:
        offers = {}
        for source in sources:
            watch = source.watches[language]
            offers[source.name] = watch.earlier_hours
            if source is not release and not source.alerting_in(language) and not source.failures:
                offers[source.name] = Tally.empty()
                offers[source.name].add(watch.earlier_hours)
                offers[source.name].add(watch.this_hour)
        name = self._choose(offers, own)
        if name is None:
            return None
        tally = offers[name]
        # The same votes serve minute after minute, so their own noise is allowed for once, here.
        most = [min(v + 2 * sqrt(v) + 2, n) for n, v in zip(tally.eligible, tally.votes, strict=True)]
        cautious = Tally(tally.utterances, tally.eligible, most, tally.violations, {})
        scale = _ROUGH_WEIGHT * max(own.traffic, 1) / tally.traffic
        return Reference(name, _comparison(release, name), cautious, scale, self._rough_margins, rough=True)

    def _choose(self, offers: Mapping[str, Tally], own: Tally) -> str | None:
        """The first of the offers that is long enough."""
        enough = _LEAST_MINUTES * max(own.traffic, 1)
        fair = max([tally.traffic for tally in offers.values()], default=0) * _FAIR_SHARE
        for name, tally in offers.items():
            if tally.traffic >= enough and (tally.traffic >= fair or name == self._pin):
                return name
        return None


def _sources(release: Release, language: str, ranked: Sequence[Release]) -> list[Release]:
    """The releases whose past may be the baseline, best first."""
    if release.lingering or (release.accepted_at is not None and release is ranked[0]):
        return [release]
    sources, senior = [], True
    for other in ranked:
        if other is release:
            senior = False
        if other is release or other is ranked[0] or ((senior or other.succeeded) and not other.failed_in(language)):
            sources.append(other)
    return sources


def _comparison(release: Release, baseline: str) -> Comparison:
    return "own_history" if baseline == release.name else "history"
