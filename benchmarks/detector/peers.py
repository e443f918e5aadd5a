"""Other ways to judge a canary, written from their published descriptions. Each says in which minutes it alerts."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

import numpy as np

from benchmarks.detector.traffic import Bools, Floats, Ints, Traffic
from monitor.detection.counts import DAY, HOUR

ALPHA = 0.01
Z = 2.326  # one-sided, for ALPHA
HISTORY_MARGIN = 1.2
LEAST_EVENTS = 5  # in the canary


class Arms:
    """One language's utterances as a baseline and a canary, by minutes since the release.

    After a cutover the baseline is the earlier days, laid over one another by time of day.
    """

    def __init__(self, traffic: Traffic, language: int = 0) -> None:
        scenario = traffic.scenario
        kept = np.flatnonzero((traffic.minute >= DAY // 2) & (traffic.people.language[traffic.user] == language))
        lap, minute = np.divmod(traffic.minute[kept] - DAY // 2, scenario.length)
        self.length, self.steps = scenario.length, [start for start, _ in scenario.ramp]
        self.margin = HISTORY_MARGIN if scenario.days_before else 1.0
        self.violation = traffic.violation[kept]
        self._cell = minute + scenario.length * traffic.canary[kept]
        stage = lap * len(self.steps) + np.searchsorted(self.steps, minute, "right") - 1
        self._unit = stage * traffic.people.rate.size + traffic.user[kept]

    def count(self, at: Ints | Bools | slice = slice(None)) -> Floats:
        return np.bincount(self._cell[at], minlength=2 * self.length).reshape(2, -1).astype(float)

    def users(self, at: Ints) -> Floats:
        """Distinct users among some utterances, so far in each step of the ramp."""
        first = np.full(self._unit.max() + 1, -1)
        first[self._unit[at[::-1]]] = at[::-1]
        return np.hstack([step.cumsum(1) for step in np.split(self.count(first[first >= 0]), self.steps[1:], 1)])


def ratio_threshold(arms: Arms) -> Bools:
    """The last hour's rate is 1.5 times the baseline's, for five minutes running."""
    (base_n, n), (base_v, v) = ([_moving(arm, HOUR) for arm in x] for x in (arms.count(), arms.count(arms.violation)))
    over = (v >= LEAST_EVENTS) & (v * base_n >= 1.5 * n * base_v.clip(min=0.5)) & (base_n > 0)
    return _moving(over, 5) >= 5


def repeated_z(arms: Arms) -> Bools:
    """A z-test on all utterances so far, every minute."""
    (base_n, n), (base_v, v) = arms.count().cumsum(1), arms.count(arms.violation).cumsum(1)
    share, total = arms.margin * n / (arms.margin * n + base_n).clip(min=1), base_v + v
    return (v >= LEAST_EVENTS) & (v - share * total > Z * np.sqrt(total * share * (1 - share)))


def user_sequence(arms: Arms, alpha: float = ALPHA) -> Bools:
    """A normal-mixture confidence sequence, as in GrowthBook, on whether a user has had any violation."""
    users, affected = arms.users(np.arange(arms.violation.size)), arms.users(np.flatnonzero(arms.violation))
    share = affected / users.clip(min=1)
    variance = share * (1 - share) / users.clip(min=1)
    log_term = -2 * np.log(2 * alpha)
    information = users.sum(0).clip(min=1) * (log_term + np.log1p(log_term)) / 5000  # tightest at 5,000 users
    spread = 2 * (1 + 1 / information) * np.log(np.sqrt(information + 1) / (2 * alpha))
    width = np.sqrt((variance[1] + arms.margin**2 * variance[0]) * spread)
    return (share[1] - arms.margin * share[0] >= width) & (affected[1] >= LEAST_EVENTS) & (users[0] >= 30)


PEERS: dict[str, Callable[[Arms], Bools]] = {
    "ratio threshold": ratio_threshold,
    "repeated z": repeated_z,
    "per-user sequence": user_sequence,
}


def delay(alerting: Bools, onset: int) -> float:
    minutes = np.flatnonzero(alerting[onset:])
    return float(minutes[0]) if minutes.size else inf


def _moving(values: Floats | Bools, minutes: int) -> Floats:
    return np.convolve(values, np.ones(minutes))[: values.size]
