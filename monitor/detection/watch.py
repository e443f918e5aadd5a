"""One release in one language: its open blocks, its wagers, and its own recent past."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, field

from monitor.detection.counts import CHANNELS, REGRESSION, Comparison, Now, Tally, add_scripts
from monitor.detection.evidence import BETS, BLOCK_VOTES, SCRIPT_BETS, Block, Odds, Outcome
from monitor.detection.panel import TOTAL, Panel
from monitor.detection.settings import Settings

_RAW_RISE = 1.5  # what a signal's raw odds must rise by, against history, for its extra votes to count


class Reference(Struct, gc=False):
    """What a release's minute is compared with."""

    baseline: str
    comparison: Comparison
    tally: Tally
    scale: float  # the share of the tally that this minute uses up
    margins: Sequence[float]  # by channel: the rate ratio that is not yet a rise
    rough: bool = False  # from other hours of the day: good only for showing a large rise in the total


class Watch(Struct, array_like=True):
    panel: Panel
    first_seen: Now
    last_seen: Now
    minutes: int = 0  # in which it had traffic
    utterances: float = 0.0
    volume: float = 0.0  # its part of the language's latest utterances
    baseline: str | None = None
    comparison: Comparison = "own_history"
    blocks: list[Block] = field(default_factory=lambda: [Block() for _ in CHANNELS])
    scripts: dict[str, float] = field(default_factory=dict)  # votes in the open block
    other_scripts: dict[str, float] = field(default_factory=dict)
    margin_block: Block = field(default_factory=Block)
    this_hour: Tally = field(default_factory=Tally.empty)
    earlier_hours: Tally = field(default_factory=Tally.empty)  # fading, and without those under alert

    def note(self, own: Tally, now: Now) -> None:
        self.last_seen = now
        self.minutes += 1
        self.utterances += own.traffic
        self.this_hour.add(own)

    def compare(self, own: Tally, reference: Reference, minute: int, striking: set[int]) -> None:
        """Add a minute to the open blocks. Channels whose block should close at once are added to `striking`."""
        self.baseline, self.comparison = reference.baseline, reference.comparison
        other, scale, margins = reference.tally, reference.scale, reference.margins
        historical = reference.comparison != "concurrent"
        for channel, block in enumerate(self.blocks):
            other_eligible = other.eligible[channel]
            if historical and not other_eligible:
                continue
            exposure, votes = own.eligible[channel] * margins[channel], own.votes[channel]
            block.exposure += exposure
            block.other_exposure += other_eligible * scale
            block.others += other.votes[channel] * scale
            if not votes:
                continue
            if historical and channel != REGRESSION and not _raw_rise(own, other, channel):
                votes = min(votes, exposure * other.votes[channel] / other_eligible)
            block.votes += votes
            if block.since is None:
                block.since = minute
            if block.votes >= BLOCK_VOTES and block.striking():
                striking.add(channel)
        if not reference.rough:
            if own.scripts:
                add_scripts(self.scripts, own.scripts)
            if other.scripts:
                add_scripts(self.other_scripts, other.scripts, scale)

    def reassure(self, own: Tally, reference: Reference, settings: Settings) -> float:
        """Add a minute to the evidence that the release is within the margin, and give what was gained."""
        gained = self.margin_block.reassurance(
            1 + settings.pass_margin,
            settings.pass_tolerance,
            own.eligible[REGRESSION],
            own.votes[REGRESSION],
            reference.tally.eligible[REGRESSION] * reference.scale,
            reference.tally.votes[REGRESSION] * reference.scale,
        )
        if gained:
            self.panel.reassure(gained)
        return gained

    def close(self, channel: int, now: Now) -> dict[str, Outcome]:
        """Close a full block and settle its wagers. The outcomes, by script, are for the pool."""
        block = self.blocks[channel]
        share, since = block.share, now.minute if block.since is None else block.since
        outcomes = {}
        if 0 < share < 1:
            outcomes[TOTAL] = Odds(BETS, share).outcome(block.votes, block.others, since)
            if channel == REGRESSION:
                odds = Odds(SCRIPT_BETS, share)
                for script in sorted({*self.scripts, *self.other_scripts} - {TOTAL}):
                    votes, others = self.scripts.get(script, 0.0), self.other_scripts.get(script, 0.0)
                    outcomes[script] = odds.outcome(votes, others, since)
            self.panel.settle(channel, outcomes, now)
        self._empty_block(channel)
        return outcomes

    def forget(self, channel: int) -> None:
        self.panel.forget(channel)
        self._empty_block(channel)

    def doubt(self) -> None:
        self.panel.doubt()
        self.margin_block.clear()

    def _empty_block(self, channel: int) -> None:
        self.blocks[channel].clear()
        if channel == REGRESSION:
            self.scripts, self.other_scripts = {}, {}


def _raw_rise(own: Tally, other: Tally, channel: int) -> bool:
    """Midnight and a worker's restart let everyone vote on a signal again. Neither raises its raw odds."""
    (exposure, events), (other_exposure, others) = own.raw(channel), other.raw(channel)
    return events * other_exposure >= _RAW_RISE * others * exposure
