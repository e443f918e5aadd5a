"""The detector's input: counts for a language and a release over a minute or an hour."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from monitor.adherence.signals import SIGNALS

HOUR = 60  # minutes
DAY = 24 * HOUR

KINDS: tuple[str, ...] = ("regression", *SIGNALS)  # what an alert can be about; a channel is a position in this
CHANNELS = range(len(KINDS))
REGRESSION = 0
EMPTY = KINDS.index("empty")
SAMPLED = KINDS.index("repetition")  # looked for in only some utterances when there are many

Comparison = Literal["concurrent", "history", "own_history"]


class Counts(NamedTuple):
    """`utterances` are the scored ones, so there are none when all output was empty."""

    language: str
    release: str
    utterances: int
    violations: int
    eligible: int
    votes: int
    script_votes: Mapping[str, int]
    signal_eligible: Sequence[int]  # in the order of SIGNALS
    signal_votes: Sequence[int]


# For an epoch hour: the rows of the same clock hour on each of the previous 14 days, by epoch hour.
History = Callable[[int], Mapping[int, Sequence[Counts]]]


class Now(NamedTuple):
    minute: int  # since the epoch
    clock: int  # minutes with traffic so far. Durations are measured on this, so a gap costs nothing


class Tally(Struct, array_like=True, gc=False):
    """Counts by channel. Utterances are too, because a sum leaves out the channels that were under alert."""

    utterances: list[float]
    eligible: list[float]
    votes: list[float]
    violations: float
    scripts: Mapping[str, float]

    @classmethod
    def empty(cls) -> Tally:
        return cls([0.0] * len(KINDS), [0.0] * len(KINDS), [0.0] * len(KINDS), 0.0, {})

    @classmethod
    def of(cls, row: Counts) -> Tally:
        return cls(
            [row.utterances] * len(KINDS),
            [row.eligible, *row.signal_eligible],
            [row.votes, *row.signal_votes],
            row.violations,
            row.script_votes,
        )

    @property
    def traffic(self) -> float:
        """Utterances, with as many of the empty ones as are known."""
        return self.utterances[REGRESSION] + self.votes[EMPTY]

    @property
    def all_empty(self) -> bool:
        return self is not ABSENT and not self.utterances[REGRESSION]

    def add(self, other: Tally, channels: Iterable[int] = CHANNELS, keep: float = 1.0) -> None:
        """Add some channels of `other`, without its scripts, to the share `keep` of what is here."""
        utterances, eligible, votes = self.utterances, self.eligible, self.votes
        for channel in channels:
            utterances[channel] = utterances[channel] * keep + other.utterances[channel]
            eligible[channel] = eligible[channel] * keep + other.eligible[channel]
            votes[channel] = votes[channel] * keep + other.votes[channel]
            if channel == REGRESSION:
                self.violations = self.violations * keep + other.violations

    def raw(self, channel: int) -> tuple[float, float]:
        """Exposure and events that do not fall when the affected users have voted or turned habitual.

        A signal has no raw count. It gets the odds that an utterance is from a user who has shown the signal today,
        or, where sampling hides those, only its votes.
        """
        if channel == REGRESSION:
            return self.utterances[channel], self.violations
        if channel == SAMPLED:
            return self.eligible[channel], self.votes[channel]
        clean = self.eligible[channel] - self.votes[channel]
        heard = self.utterances[channel] + (self.votes[channel] if channel == EMPTY else 0)
        return clean, max(heard - clean, self.votes[channel])


ABSENT = Tally.empty()  # stands for a release that has no row in a minute; never added to


def add_scripts(total: dict[str, float], votes: Mapping[str, float], scale: float = 1.0) -> None:
    for script, count in votes.items():
        total[script] = total.get(script, 0.0) + count * scale
