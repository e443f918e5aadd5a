"""Whether a fault is over. That takes evidence of its own, in the votes and in the raw counts."""

from __future__ import annotations

from collections.abc import Mapping
from math import log1p

from msgspec import Struct, field

from monitor.detection.counts import EMPTY, Now, Tally
from monitor.detection.evidence import Block
from monitor.detection.watch import Reference

QUIET_MINUTES = 15
_CONVINCED = 5.0  # the log likelihood ratio of "over" against "going on" that a new incident needs
_LEAST_RATIO, _MOST_RATIO = 1.1, 2.0  # "going on" means the fault's own rate ratio, kept within these
_REMNANT = 1 / 16  # of a larger fault, this much also counts as going on
_KEEP = 0.9  # what a minute leaves of the recent counts
_CUSHION = 20  # clean utterances added to a rate, so that a handful cannot set it
_SLACK = 1.0  # with next to nobody eligible, the votes need show nothing


class Calm(Struct, array_like=True):
    """A CUSUM that grows while the release looks like its baseline."""

    since: int
    level: float = 0.0
    blocks: dict[str, Block] = field(default_factory=dict)

    def block(self, language: str) -> Block:
        if language not in self.blocks:
            self.blocks[language] = Block()
        return self.blocks[language]

    def take(self, gained: float, now: Now) -> bool:
        """Say whether this minute spoke for the fault and used up all the calm."""
        self.level += gained
        if self.level >= 0:
            return False
        self.level, self.since = 0.0, now.clock
        return True


class Recovery(Struct):
    ratio: float  # the fault's rate ratio
    last_evidence: int
    votes: Calm
    raw: Calm
    utterances: float = 0.0  # recent counts
    eligible: float = 0.0
    voted: float = 0.0
    worst_rate: float = 0.0
    events: float = 0.0  # raw, since the incident opened

    @classmethod
    def begin(cls, ratio: float, now: Now) -> Recovery:
        return cls(ratio, now.minute, Calm(now.clock), Calm(now.clock))

    def support(self, now: Now) -> None:
        """Note that the evidence for the fault is at a new high."""
        self.last_evidence, self.votes.since = now.minute, now.clock

    def follow(self, channel: int, compared: Mapping[str, tuple[Tally, Reference]], now: Now) -> None:
        """Take a minute of the languages that the incident covers."""
        self._note_rate(channel, [own for own, _ in compared.values()])
        ratio = min(max(self.ratio, _LEAST_RATIO), _MOST_RATIO)
        tolerance = self.worst_rate * max(1 - ratio / self.ratio, 0) * _REMNANT
        by_votes = by_raw = 0.0
        for language, (own, reference) in compared.items():
            other, scale, margin = reference.tally, reference.scale, reference.margins[channel]
            exposure, other_exposure = own.eligible[channel] * margin, other.eligible[channel] * scale
            by_votes += self.votes.block(language).reassurance(
                ratio, tolerance, exposure, own.votes[channel], other_exposure, other.votes[channel] * scale
            )
            (exposure, events), (other_exposure, others) = own.raw(channel), other.raw(channel)
            self.events += events
            by_raw += self.raw.block(language).reassurance(
                ratio, tolerance, exposure * margin, events, other_exposure * scale, others * scale
            )
        silent = channel == EMPTY and all(own.all_empty for own, _ in compared.values())
        if self.votes.take(by_votes, now) | self.raw.take(by_raw, now) or silent:
            self.last_evidence = now.minute

    def over(self, now: Now) -> bool:
        """A long fault has had many chances to look over, so more is asked of it.

        The fewer users are still eligible, the less is asked of the votes.
        """
        needed = _CONVINCED + log1p(self.events)
        eligible_share = min(self.eligible / self.utterances, 1) if self.utterances else 1
        return (
            now.clock - max(self.votes.since, self.raw.since) >= QUIET_MINUTES
            and self.raw.level >= needed
            and self.votes.level + _SLACK >= needed * eligible_share
        )

    def _note_rate(self, channel: int, tallies: list[Tally]) -> None:
        self.utterances = self.utterances * _KEEP + sum(own.utterances[channel] for own in tallies)
        self.eligible = self.eligible * _KEEP + sum(own.eligible[channel] for own in tallies)
        self.voted = self.voted * _KEEP + sum(own.votes[channel] for own in tallies)
        self.worst_rate = max(self.worst_rate, self.voted / (self.eligible + _CUSHION))
