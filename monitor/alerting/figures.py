"""The figures behind an alert on a release, from its onset to its latest evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, sqrt

_Z = 1.96
_MOST_OF_THE_RISE = 0.85
_MINORITY_OF_TRAFFIC = 0.6


@dataclass(frozen=True)
class Rates:
    """A release beside its baseline. For a signal, `violations` are the outputs that showed it."""

    utterances: int
    violations: int
    baseline_utterances: int = 0
    baseline_violations: int = 0

    @property
    def expected(self) -> float:
        """The violations that the baseline would have made of these utterances."""
        return self.utterances * self.baseline_violations / max(self.baseline_utterances, 1)

    @property
    def excess(self) -> float:
        return max(self.violations - self.expected, 0)


@dataclass(frozen=True)
class Share:
    """One value of a dimension, with its share of the excess violations and of the utterances."""

    dimension: str
    value: str
    of_rise: float
    of_traffic: float

    @property
    def confines(self) -> bool:
        return self.of_rise >= _MOST_OF_THE_RISE and self.of_traffic <= _MINORITY_OF_TRAFFIC


@dataclass(frozen=True)
class Figures:
    rates: Rates
    relative_change: float | None = None
    low: float | None = None  # its 95% interval
    high: float | None = None
    affected_users: int | None = None
    script: str = ""
    cause: str = ""
    characters: str = ""
    languages: Sequence[str] = ()  # of an alert that spans languages, the worst first
    leading: Sequence[Share] = ()  # for each dimension, the value with most of the rise


def pooled(parts: Sequence[Rates]) -> tuple[Rates, float | None]:
    """The sum and its relative change. Each part is held against its own baseline, so their mix does not matter."""
    total = Rates(*(sum(column) for column in zip(*(vars(part).values() for part in parts), strict=True)))
    compared = [part for part in parts if part.baseline_utterances]
    expected = sum(part.expected for part in compared)
    return total, sum(part.violations for part in compared) / expected - 1 if expected else None


def interval(rates: Rates, change: float, clustering: float) -> tuple[float, float]:
    """A 95% interval on the logarithm of the rate ratio, for the comparisons that the views do not make."""
    spread = _Z * sqrt(clustering * (1 / max(rates.violations, 1) + 1 / max(rates.baseline_violations, 1)))
    return (1 + change) * exp(-min(spread, 20)) - 1, (1 + change) * exp(min(spread, 20)) - 1


def leading_share(dimension: str, parts: Sequence[tuple[str, Rates]]) -> Share | None:
    """The value with the most excess violations. `parts` may hold a value once for each language."""
    rise: dict[str, float] = {}
    for value, rates in parts:
        rise[value] = rise.get(value, 0) + rates.excess
    if not any(rise.values()):
        return None
    leader = max(rise, key=rise.__getitem__)
    own = sum(rates.utterances for value, rates in parts if value == leader)
    traffic = sum(rates.utterances for _, rates in parts)
    return Share(dimension, leader, rise[leader] / sum(rise.values()), own / traffic)
