"""Intervals and tests that need only running sums. Every interval is at 95%."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = tuple[float, float]


def wilson(count: int, total: int) -> Interval:
    """Wilson's score interval for a share. It has width even when `count` is zero."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return (centre - half if count else 0.0, centre + half if count < total else 1.0)


def sign_test(worse: int, better: int) -> float:
    """The chance of `worse` or more heads when a fair coin is thrown `worse + better` times."""
    throws = worse + better
    log_scale = math.lgamma(throws + 1) - throws * math.log(2)
    logs = (log_scale - math.lgamma(heads + 1) - math.lgamma(throws - heads + 1) for heads in range(worse, throws + 1))
    return min(1.0, math.fsum(map(math.exp, logs)))


@dataclass(slots=True)
class Ratio:
    """A sum of counts over a sum of sizes, such as edits over words. The items are independent; their parts are not."""

    items: int = 0
    count: int = 0
    size: int = 0
    count_squares: int = 0
    size_squares: int = 0
    products: int = 0

    def add(self, count: int, size: int) -> None:
        self.items += 1
        self.count += count
        self.size += size
        self.count_squares += count * count
        self.size_squares += size * size
        self.products += count * size

    @property
    def value(self) -> float | None:
        return self.count / self.size if self.size else None

    def interval(self, lowest: float = -math.inf) -> Interval | None:
        """The delta-method interval, or None below two items.

        One count is added to the spread, so that a sample in which nothing varied does not claim certainty.
        """
        value = self.value
        if value is None or self.items < 2:
            return None
        spread = self.count_squares - 2 * value * self.products + value**2 * self.size_squares
        half = _Z * math.sqrt(max(spread, 0) * self.items / (self.items - 1) + 1) / self.size
        return (max(lowest, value - half), value + half)
