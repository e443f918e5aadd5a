"""All the wagers on one release: in one language, or pooled across its languages."""

from __future__ import annotations

from collections.abc import Mapping
from math import log

from msgspec import Struct, field

from monitor.detection.counts import CHANNELS, REGRESSION, Now
from monitor.detection.evidence import NOTHING, Outcome, Rise, Wager, combined, log_sum

TOTAL = ""  # in place of a script's name: the wager on all votes
PASS_EVIDENCE = 20  # a release beyond the margin passes at most once in this many
_MOST_ASSURANCE = 10.0  # a long good run must not hide a bad turn
_FEWEST_SCRIPTS = 8  # the scripts' half of the weight is split at least this many ways
_WIDE = 6.0  # the log likelihood ratio that the languages beside the worst must reach


class Panel(Struct, array_like=True):
    began: int
    wagers: list[dict[str, Wager]] = field(default_factory=lambda: [{} for _ in CHANNELS])  # by channel and script
    levels: list[float] = field(default_factory=lambda: [NOTHING for _ in CHANNELS])
    usual: float = 0.0  # expected votes so far
    assurance: float = 0.0  # log evidence that the release is within the margin
    within_margin: bool = False

    def settle(self, channel: int, outcomes: Mapping[str, Outcome], now: Now) -> None:
        """Take a closed block's outcomes, by script. Half the weight is on the total and half on the scripts."""
        wagers = self.wagers[channel]
        for script, result in outcomes.items():
            if script not in wagers:
                wagers[script] = Wager(self.began)
            wagers[script].settle(result, now, self.usual)
        if channel == REGRESSION:
            self.usual += outcomes[TOTAL].expected
            self.levels[channel] = log_sum(self._weighted(channel)) - log(2)
        else:
            self.levels[channel] = wagers[TOTAL].level

    def reassure(self, gained: float) -> None:
        self.assurance = min(self.assurance + gained, _MOST_ASSURANCE)
        self.within_margin = self.assurance >= (0 if self.within_margin else log(PASS_EVIDENCE))

    def leader(self, channel: int) -> str:
        """The script whose wager carries the most evidence, or TOTAL."""
        return max(zip(self._weighted(channel), self.wagers[channel], strict=True))[1]

    def rise(self, channel: int, script: str, now: Now) -> Rise:
        return self.wagers[channel][script].rise(now, self.usual)

    def leading_script(self, channel: int, least: float) -> str:
        """The script with the most evidence of its own, if that reaches the level `least`."""
        found = [(wager.level, script) for script, wager in self.wagers[channel].items() if script != TOTAL]
        return max([(least, ""), *found])[1]

    def forget(self, channel: int) -> None:
        self.wagers[channel] = {}
        self.levels[channel] = NOTHING

    def doubt(self) -> None:
        self.assurance, self.within_margin = 0.0, False

    def _weighted(self, channel: int) -> list[float]:
        wagers = self.wagers[channel]
        split = log(max(len(wagers) - 1, _FEWEST_SCRIPTS))
        return [wager.level if script == TOTAL else wager.level - split for script, wager in wagers.items()]


Part = tuple[float, float, float]  # the release's votes, the baseline's, and the release's fair share of both


class Pool(Panel, array_like=True):
    """Multiplies the languages' likelihood ratios, and keeps each one's part in a rise to tell how wide it is."""

    parts: list[dict[str, dict[str, Part]]] = field(default_factory=lambda: [{} for _ in CHANNELS])

    def gather(self, channel: int, outcomes: Mapping[str, Mapping[str, Outcome]], now: Now) -> None:
        """Take the outcomes of the blocks that closed in this minute, by script and language."""
        self.settle(channel, {script: combined([*found.values()]) for script, found in outcomes.items()}, now)
        for script, found in outcomes.items():
            parts = self.parts[channel].setdefault(script, {})
            if max(self.wagers[channel][script].climbs) <= 0:
                parts.clear()
                continue
            for language, result in found.items():
                votes, others, expected = parts.get(language, (0.0, 0.0, 0.0))
                parts[language] = (votes + result.votes, others + result.others, expected + result.expected)

    def worst(self, channel: int) -> str | None:
        """The language that adds most to the rise."""
        parts = self.parts[channel].get(self.leader(channel), {}) if self.wagers[channel] else {}
        return max(parts, key=lambda language: _surprise(*parts[language]), default=None)

    def wide(self, channel: int) -> bool:
        """Whether there is still a clear rise without the worst language."""
        worst = self.worst(channel)
        if worst is None:
            return False
        for script in {TOTAL, self.leader(channel)}:
            rest = [part for language, part in self.parts[channel][script].items() if language != worst]
            if rest and _surprise(*map(sum, zip(*rest, strict=True))) >= _WIDE:
                return True
        return False

    def forget(self, channel: int) -> None:
        super().forget(channel)
        self.parts[channel] = {}


def _surprise(votes: float, others: float, expected: float) -> float:
    """The binomial log likelihood ratio of an excess of votes, or 0 if there is none."""
    if not 0 < expected < votes:
        return 0.0
    return votes * log(votes / expected) + (others * log(others / (votes + others - expected)) if others > 0 else 0)
