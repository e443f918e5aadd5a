"""The test: bets that a release owns more of the votes than its share of the eligible utterances.

While the release is no worse than its baseline no bet gains on average, so wealth reaches x with a chance of at
most what was staked over x, however often it is looked at. Wealth and gains are natural logarithms.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log, log1p
from typing import NamedTuple

from msgspec import Struct, field

from monitor.detection.counts import DAY, Now

BETS = (1.25, 1.6, 2.5, 5.0)  # the rate ratios that are bet on
SCRIPT_BETS = (2.0, 5.0, 15.0, 50.0)
OPENING_STAKE = 0.5
DAILY_STAKE = 0.5  # keeps the test ready for a fault that starts in mid-release
BLOCK_VOTES = 3
NOTHING = -50.0  # no wealth; JSON has no infinity
MOST_SHOWN = 1e30
_STRIKING = 4.0  # standard deviations


class Outcome(NamedTuple):
    """What a closed block says. The outcomes of several languages add up."""

    gains: Sequence[float]  # for each bet
    votes: float  # the release's
    others: float  # the baseline's
    expected: float  # the release's fair share of both
    above: float  # above / below is the Mantel-Haenszel rate ratio
    below: float
    since: int  # the minute of the release's first vote


def gain(bet: float, share: float, votes: float, others: float) -> float:
    """The log likelihood ratio of a rate ratio `bet` against 1, for a release with `share` of the exposure."""
    return votes * log(bet) - (votes + others) * log1p((bet - 1) * share)


def outcome(bets: Sequence[float], share: float, votes: float, others: float, since: int) -> Outcome:
    gains = [gain(bet, share, votes, others) for bet in bets]
    return Outcome(gains, votes, others, share * (votes + others), votes * (1 - share), others * share, since)


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    gains, votes, others, expected, above, below, since = zip(*outcomes, strict=True)
    totals = [sum(bet) for bet in zip(*gains, strict=True)]
    return Outcome(totals, sum(votes), sum(others), sum(expected), sum(above), sum(below), min(since))


def shown(level: float) -> float:
    """A level as the finite evidence that people read."""
    return MOST_SHOWN if level >= log(MOST_SHOWN) else exp(level) if level > NOTHING else 0.0


def log_sum(levels: Sequence[float]) -> float:
    top = max(levels)
    return top + log(sum([exp(level - top) for level in levels]))


class Block(Struct, array_like=True):
    """Minutes pooled until they hold enough votes. Comparing inside a block cancels the time of day and ramps."""

    exposure: float = 0.0  # the release's eligible utterances, times the rate ratio that the null allows
    other_exposure: float = 0.0
    votes: float = 0.0
    others: float = 0.0
    since: int | None = None

    @property
    def full(self) -> bool:
        return self.votes + self.others >= BLOCK_VOTES

    @property
    def share(self) -> float:
        return self.exposure / (self.exposure + self.other_exposure) if self.exposure else 0.0

    @property
    def striking(self) -> bool:
        """Whether the release has so many of the votes that the block should not wait to be closed."""
        share, total = self.share, self.votes + self.others
        excess = self.votes - share * total
        return excess > 0 and excess * excess > _STRIKING**2 * total * share * (1 - share)

    def clear(self) -> None:
        self.exposure = self.other_exposure = self.votes = self.others = 0.0
        self.since = None

    def reassurance(
        self, ratio: float, tolerance: float, exposure: float, votes: float, other_exposure: float, others: float
    ) -> float:
        """Add a minute; give the gain of a bet against "the rate is `ratio` times the baseline's, plus `tolerance`".

        The gain is 0 until the block is full.
        """
        self.exposure += exposure * ratio
        self.other_exposure += other_exposure
        self.votes += votes
        self.others += others + other_exposure * tolerance / ratio
        if not self.full:
            return 0.0
        gained = gain(1 / ratio, self.share, self.votes, self.others)
        self.clear()
        return gained


class Mark(NamedTuple):
    """A wager's running totals at some moment."""

    minute: int
    clock: int
    votes: float
    above: float
    below: float
    usual: float


class Rise(NamedTuple):
    """What has happened since the estimated onset of a fault."""

    since: int
    minutes: int
    votes: float
    expected: float  # at the baseline's rate
    usual: float  # expected in all scripts together


class Wager(Struct, array_like=True):
    """A restarting e-process for each bet, and beside it a CUSUM that dates the onset."""

    staked_at: int
    wealth: list[float] = field(default_factory=lambda: [NOTHING] * len(BETS))
    climbs: list[float] = field(default_factory=lambda: [0.0] * len(BETS))
    onsets: list[Mark] = field(default_factory=list)
    votes: float = 0.0
    above: float = 0.0
    below: float = 0.0
    level: float = NOTHING  # the mean wealth

    def settle(self, result: Outcome, now: Now, usual: float) -> None:
        """Stake for the time gone by, then win or lose. `usual` totals the expected votes before this outcome."""
        mark = Mark(result.since, now.clock, self.votes, self.above, self.below, usual)
        stake = DAILY_STAKE * min(max(now.clock - self.staked_at, 1) / DAY, 1)
        if not self.onsets:
            self.onsets = [mark] * len(BETS)
            stake += OPENING_STAKE
        wealth, climbs = self.wealth, self.climbs
        for bet, gained in enumerate(result.gains):
            held = wealth[bet]
            wealth[bet] = gained + (held if held > -NOTHING else log(exp(held) + stake))
            if climbs[bet] > 0:
                climbs[bet] += gained
            else:
                climbs[bet], self.onsets[bet] = gained, mark
        self.staked_at = now.clock
        self.votes += result.votes
        self.above += result.above
        self.below += result.below
        self.level = log_sum(wealth) - log(len(BETS))

    def rise(self, now: Now, usual: float) -> Rise:
        onset = self.onsets[self.climbs.index(max(self.climbs))]
        votes, above, below = self.votes - onset.votes, self.above - onset.above, self.below - onset.below
        expected = votes * below / above if above > 0 else votes
        return Rise(onset.minute, now.clock - onset.clock, votes, expected, usual - onset.usual)
