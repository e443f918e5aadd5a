"""The test: bets that a release owns more of the votes than its share of the eligible utterances.

While the release is no worse than its baseline no bet gains on average, so wealth reaches x with a chance of at
most what was staked over x, however often it is looked at. Gains are natural logarithms.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log, log1p
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import astuple

from monitor.detection.counts import DAY, Now

BETS = (1.25, 1.75, 2.5, 5.0)  # the rate ratios that are bet on
SCRIPT_BETS = (2.0, 4.0, 12.0, 40.0)
OPENING_STAKE = 0.7
DAILY_STAKE = 0.3  # keeps the test ready for a fault that starts in mid-release
BLOCK_VOTES = 3
MOST_WEALTH = 1e30
_MOST_GAIN = 100.0  # in one block: enough to reach that from any stake
_STRIKING = 4.0  # standard deviations


class Outcome(Struct, gc=False):
    """What a closed block says. The outcomes of several languages add up."""

    gains: Sequence[float]  # for each bet
    votes: float  # the release's
    others: float  # the baseline's
    expected: float  # the release's fair share of both
    above: float  # above / below is the Mantel-Haenszel rate ratio
    below: float
    since: int  # the minute of the release's first vote


class Odds:
    """The log likelihood ratios of some rate ratios against 1, for a release with `share` of the exposure."""

    __slots__ = ("_share", "_terms")

    def __init__(self, bets: Sequence[float], share: float) -> None:
        self._share = share
        self._terms = [(log(bet), log1p((bet - 1) * share)) for bet in bets]

    def outcome(self, votes: float, others: float, since: int) -> Outcome:
        share, total = self._share, votes + others
        gains = [votes * won - total * paid for won, paid in self._terms]
        return Outcome(gains, votes, others, share * total, votes * (1 - share), others * share, since)


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    gains, votes, others, expected, above, below, since = zip(*map(astuple, outcomes), strict=True)
    totals = [sum(bet) for bet in zip(*gains, strict=True)]
    return Outcome(totals, sum(votes), sum(others), sum(expected), sum(above), sum(below), min(since))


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

    def striking(self) -> bool:
        """Whether the release has so many of the votes that the block should not wait to be closed."""
        excess = self.votes * self.other_exposure - self.others * self.exposure
        return (
            excess > 0 and excess**2 > _STRIKING**2 * (self.votes + self.others) * self.exposure * self.other_exposure
        )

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
        gained = -self.votes * log(ratio) - (self.votes + self.others) * log1p((1 / ratio - 1) * self.share)
        self.clear()
        return gained


class Mark(Struct, array_like=True, gc=False):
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
    wealth: list[float] = field(default_factory=lambda: [0.0] * len(BETS))
    climbs: list[float] = field(default_factory=lambda: [0.0] * len(BETS))
    onsets: list[Mark] = field(default_factory=list)
    votes: float = 0.0
    above: float = 0.0
    below: float = 0.0
    both: float = 0.0  # the votes of the release and its baseline together
    evidence: float = 0.0  # the mean wealth

    def settle(self, result: Outcome, now: Now, usual: float) -> None:
        """Stake for the time gone by, then win or lose. `usual` totals the expected votes before this outcome."""
        mark = Mark(result.since, now.clock, self.votes, self.above, self.below, usual)
        waited = now.clock - self.staked_at
        stake = DAILY_STAKE * waited / DAY if waited < DAY else DAILY_STAKE
        if not self.onsets:
            self.onsets = [mark] * len(BETS)
            stake += OPENING_STAKE
        wealth, climbs = self.wealth, self.climbs
        for bet, gained in enumerate(result.gains):
            won = (wealth[bet] + stake) * exp(gained if gained < _MOST_GAIN else _MOST_GAIN)
            wealth[bet] = won if won < MOST_WEALTH else MOST_WEALTH
            if climbs[bet] > 0:
                climbs[bet] += gained
            else:
                climbs[bet], self.onsets[bet] = gained, mark
        self.staked_at = now.clock
        self.votes += result.votes
        self.both += result.votes + result.others
        self.above += result.above
        self.below += result.below
        self.evidence = sum(wealth) / len(wealth)

    def rise(self, now: Now, usual: float) -> Rise:
        onset = self.onsets[self.climbs.index(max(self.climbs))]
        votes, above, below = self.votes - onset.votes, self.above - onset.above, self.below - onset.below
        expected = votes * below / above if above > 0 else votes
        return Rise(onset.minute, now.clock - onset.clock, votes, expected, usual - onset.usual)
