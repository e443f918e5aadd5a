"""The verdict of a paired comparison: is the candidate worse than the baseline on the same clips?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from monitor.offline.groups import Group
from monitor.offline.pairing import LAVR, MEASURES, Pair, Pairing
from monitor.offline.statistics import ALPHA, Interval, Ratio, sign_test

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"


@dataclass(frozen=True)
class Change:
    """One measure over some pairs. `language` and `scenario` are None for all pairs together."""

    language: str | None
    scenario: str | None
    measure: str
    clips: int
    baseline: float
    candidate: float
    difference: float
    interval: Interval | None
    worse: int  # clips
    better: int
    p_value: float  # one-sided, and multiplied for the number of tests
    regressed: bool


@dataclass(frozen=True)
class Comparison:
    verdict: str
    reason: str
    baseline: str
    candidate: str
    pairs: int
    unpaired: int
    changes: list[Change]  # all pairs together first


def compare(pairing: Pairing, tolerance: float, bad_rows: int = 0) -> Comparison:
    """Test each measure over all pairs, and within each language and scenario.

    Half of a measure's risk of a false failure goes to the whole, and the parts share the other half.
    """
    parts = pairing.pairs()
    everything = [pair for pairs in parts.values() for pair in pairs]
    whole = list(_changes(None, everything, 2 if len(parts) > 1 else 1, tolerance))
    changes = whole.copy()
    if len(parts) > 1:
        for part in sorted(parts, key=Group.order):
            changes += _changes(part, parts[part], 2 * len(parts), tolerance)
    verdict, reason = _verdict(changes, whole, tolerance, pairing.unpaired, bad_rows)
    return Comparison(verdict, reason, *pairing.names, len(everything), pairing.unpaired, changes)


def _changes(part: Group | None, pairs: list[Pair], tests: int, tolerance: float) -> Iterator[Change]:
    language, scenario = (part.test_set, part.scenario) if part else (None, None)
    for index, measure in enumerate(MEASURES):
        rise, worse, better = _by_clip(pairs, index)
        if rise.value is None:
            continue
        before = sum(pair.baseline[index] for pair in pairs)
        p_value = min(1.0, tests * sign_test(worse, better))
        regressed = p_value < ALPHA and rise.value > (0 if measure == LAVR else tolerance)
        rates = before / rise.size, (before + rise.count) / rise.size, rise.value
        yield Change(
            language, scenario, measure, rise.items, *rates, rise.interval(), worse, better, p_value, regressed
        )


def _by_clip(pairs: Iterable[Pair], index: int) -> tuple[Ratio, int, int]:
    """A measure's rise, and how many clips got worse and better. A clip is one piece of evidence, however often run."""
    rises: defaultdict[object, int] = defaultdict(int)
    sizes: defaultdict[object, int] = defaultdict(int)
    for pair in pairs:
        rises[pair.clip] += pair.candidate[index] - pair.baseline[index]
        sizes[pair.clip] += pair.sizes[index]
    total = Ratio()
    for clip, rise in rises.items():
        if rise or sizes[clip]:
            total.add(rise, sizes[clip])
    return total, sum(rise > 0 for rise in rises.values()), sum(rise < 0 for rise in rises.values())


def _verdict(
    changes: list[Change], whole: list[Change], tolerance: float, unpaired: int, bad_rows: int
) -> tuple[str, str]:
    if failures := [change for change in changes if change.regressed]:
        first = min(failures, key=lambda change: (MEASURES.index(change.measure), change.p_value))
        return FAIL, f"{_described(first)}: {first.worse:,} clips got worse and {first.better:,} better"
    if unpaired or bad_rows:
        missing = f"rows with no partner from the other model: {unpaired:,}" if unpaired else f"bad rows: {bad_rows:,}"
        return INCONCLUSIVE, f"the two were not scored on all of the same clips ({missing})"
    lavr, *others = whole
    points = f"{100 * tolerance:g} points"
    if lavr.interval is None or not lavr.interval[1] <= tolerance:
        return INCONCLUSIVE, f"{_described(lavr)}, and {lavr.clips:,} clips cannot rule out a rise of {points}"
    if doubts := [change for change in others if change.difference > tolerance]:
        return INCONCLUSIVE, f"{_described(doubts[0])}, which is over {points} but could be chance"
    return PASS, f"{_described(lavr)} on {lavr.clips:,} clips, and a rise of {points} is ruled out"


def _described(change: Change) -> str:
    name = "empty output" if change.measure == "empty" else change.measure.upper()
    where = f" in {' '.join(filter(None, (change.language, change.scenario)))}" if change.language else ""
    return f"{name}{where} went from {change.baseline:.1%} to {change.candidate:.1%}"
