"""How much a healthy rate differs between the same hour of different days, and the margin that this calls for."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, sqrt

from msgspec import Struct, field

from monitor.detection.counts import CHANNELS

LEAST_MARGIN, MOST_MARGIN = 1.2, 3.0
_DEVIATIONS = 2.0
_PRIOR_VARIANCE = 0.15**2  # of the log rate
_PRIOR_WEIGHT = 2.0  # degrees of freedom
_MOST_VARIANCE = 0.5  # one wild hour must not blind the test for days
_MOST_NOISE = 8.0  # times the Poisson variance, which that bound leaves room for
_HOURLY_KEEP = 0.98


class Spread(Struct, array_like=True):
    """A fading, weighted mean of estimates of the variance."""

    total: float = 0.0
    weight: float = 0.0

    def variance(self, prior: float) -> float:
        return max((self.total + prior * _PRIOR_WEIGHT) / (self.weight + _PRIOR_WEIGHT), 0.0)


def _spreads() -> list[Spread]:
    return [Spread() for _ in CHANNELS]


class Drift(Struct):
    """A language with too few votes to measure its own drift takes that of all languages."""

    hour: int | None = None  # the last that was learnt from
    overall: list[Spread] = field(default_factory=_spreads)
    languages: dict[str, list[Spread]] = field(default_factory=dict)

    def begin(self, hour: int) -> None:
        self.hour = hour
        for spreads in (self.overall, *self.languages.values()):
            for spread in spreads:
                spread.total *= _HOURLY_KEEP
                spread.weight *= _HOURLY_KEEP

    def learn(self, language: str, channel: int, days: Sequence[tuple[float, float]]) -> None:
        """Take eligible utterances and votes in one clock hour of several days: their scatter beyond Poisson's."""
        eligible, votes = sum(n for n, _ in days), sum(v for _, v in days)
        if len(days) < 2 or not votes:
            return
        rate, freedom = votes / eligible, len(days) - 1
        scatter = sum((v - n * rate) ** 2 / (n * rate) for n, v in days)
        size = rate * (eligible - sum(n * n for n, _ in days) / eligible) / freedom
        variance = min((scatter / freedom - 1) / size, _MOST_VARIANCE + _MOST_NOISE / size)
        weight = freedom / (1 + 1 / (size * _PRIOR_VARIANCE)) ** 2
        if language not in self.languages:
            self.languages[language] = _spreads()
        for spread in (self.overall[channel], self.languages[language][channel]):
            spread.total += variance * weight
            spread.weight += weight

    def margin(self, language: str, channel: int, days: int) -> float:
        """The rate ratio against the mean of `days` earlier days that drift alone can explain."""
        variance = self.overall[channel].variance(_PRIOR_VARIANCE)
        if language in self.languages:
            variance = self.languages[language][channel].variance(variance)
        return min(max(exp(_DEVIATIONS * sqrt(variance * (1 + 1 / max(days, 1)))), LEAST_MARGIN), MOST_MARGIN)
