"""The paper's rule for choosing among prompts or models."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from monitor.errors import InputError
from monitor.offline.scenarios import CORRECT, DISTRACTOR

Rates = Mapping[tuple[str, str | None], float]  # LAVR by test set and scenario

_TIE = 1e-12


@dataclass(frozen=True)
class Standing:
    name: str
    lavr: float  # the mean over test sets and scenarios
    gap: float  # the mean over test sets of the distance between `correct` and `distractor`


@dataclass(frozen=True)
class Selection:
    selected: str
    reason: str
    ranking: list[Standing]
    left_out: list[str]  # what some candidate was not run on


def select(candidates: Mapping[str, Rates]) -> Selection:
    """Choose the smallest LAVR across scenarios and the smallest gap; where those disagree, the smallest sum.

    Only what every candidate was run on counts, so that none gains by skipping a hard set.
    """
    if len(candidates) < 2:
        raise InputError(f"selection needs two or more values of model or style; found {len(candidates)}")
    covered = [set(rates) for rates in candidates.values()]
    shared = set.intersection(*covered)
    sets = [name for name, scenario in shared if scenario == CORRECT and (name, DISTRACTOR) in shared]
    if not sets:
        raise InputError(f"selection needs a language that every candidate has under both {CORRECT} and {DISTRACTOR}")
    standings = (
        Standing(
            name,
            lavr=fmean(rates[cell] for cell in shared),
            gap=fmean(abs(rates[each, DISTRACTOR] - rates[each, CORRECT]) for each in sets),
        )
        for name, rates in candidates.items()
    )
    ranking = sorted(standings, key=lambda standing: (standing.lavr + standing.gap, standing.lavr, standing.name))
    left_out = sorted(f"{name} {scenario or ''}".strip() for name, scenario in set.union(*covered) - shared)
    return Selection(ranking[0].name, _reason(ranking[0], ranking[1:]), ranking, left_out)


def _reason(best: Standing, others: list[Standing]) -> str:
    if abs(best.lavr - others[0].lavr) < _TIE and abs(best.gap - others[0].gap) < _TIE:
        return f"tied with {others[0].name}"
    if all(best.lavr <= other.lavr + _TIE and best.gap <= other.gap + _TIE for other in others):
        return "it has the smallest LAVR and the smallest gap"
    return "no candidate has both the smallest LAVR and the smallest gap, and it has the smallest sum"
