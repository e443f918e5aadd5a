"""All the wagers on one release: in one language, or pooled across its languages."""

from __future__ import annotations

from collections.abc import Mapping
from math import log

from msgspec import Struct, field

from monitor.detection.counts import CHANNELS, REGRESSION, Now
from monitor.detection.evidence import Outcome, Rise, Wager, combined

TOTAL = ""  # in place of a script's name: the wager on all votes
PASS_EVIDENCE = 20  # a release beyond the margin passes at most once in this many
_MOST_ASSURANCE = 10.0  # a long good run must not hide a bad turn
_TOTAL_WEIGHT = 0.4  # the scripts share the rest
_FEWEST_SCRIPTS = 8  # an even split is at least this many ways
_WIDE = 6.0  # the log likelihood ratio that the languages beside the worst must reach


class Panel(Struct, array_like=True):
    began: int
    wagers: list[dict[str, Wager]] = field(default_factory=lambda: [{} for _ in CHANNELS])  # by channel and script
    evidence: list[float] = field(default_factory=lambda: [0.0 for _ in CHANNELS])
    usual: float = 0.0  # expected votes so far
    assurance: float = 0.0  # log evidence that the release is within the margin
    within_margin: bool = False

    def settle(self, channel: int, outcomes: Mapping[str, Outcome], now: Now) -> None:
        """Take a closed block's outcomes, by script."""
        wagers = self.wagers[channel]
        for script, result in outcomes.items():
            if script not in wagers:
                wagers[script] = Wager(self.began)
            wagers[script].settle(result, now, self.usual)
        if channel == REGRESSION:
            self.usual += outcomes[TOTAL].expected
            self.evidence[channel] = sum(self._weighted(channel))
        else:
            self.evidence[channel] = wagers[TOTAL].evidence

    def reassure(self, gained: float) -> None:
        self.assurance = min(self.assurance + gained, _MOST_ASSURANCE)
        self.within_margin = self.assurance >= (0 if self.within_margin else log(PASS_EVIDENCE))

    def leader(self, channel: int) -> str:
        """The script whose wager carries the most evidence, or TOTAL."""
        return max(zip(self._weighted(channel), self.wagers[channel], strict=True))[1]

    def total_evidence(self, channel: int) -> float:
        """The evidence without the scripts' part."""
        return self.wagers[channel][TOTAL].evidence * (_TOTAL_WEIGHT if channel == REGRESSION else 1)

    def rise(self, channel: int, script: str, now: Now) -> Rise:
        return self.wagers[channel][script].rise(now, self.usual)

    def leading_script(self, channel: int, least: float) -> str:
        """The script that has risen most, among those whose own evidence is at least `least`."""
        wagers = self.wagers[channel].items()
        found = [(max(wager.climbs), script) for script, wager in wagers if script != TOTAL and wager.evidence >= least]
        return max(found)[1] if found else ""

    def forget(self, channel: int) -> None:
        self.wagers[channel] = {}
        self.evidence[channel] = 0.0

    def doubt(self) -> None:
        self.assurance, self.within_margin = 0.0, False

    def _weighted(self, channel: int) -> list[float]:
        """Each wager's evidence times its weight. A script's is half an even split, half its share of the votes."""
        wagers = self.wagers[channel]
        even, votes = 1 / max(len(wagers) - 1, _FEWEST_SCRIPTS), wagers[TOTAL].both
        return [
            wager.evidence
            * (_TOTAL_WEIGHT if script == TOTAL else (1 - _TOTAL_WEIGHT) * (even + wager.both / votes) / 2)
            for script, wager in wagers.items()
        ]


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
