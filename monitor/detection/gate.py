"""The rollout verdict on a release, from its standings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from monitor.detection.counts import DAY, EMPTY, HOUR, KINDS
from monitor.detection.standings import Standing

WEAK_HOLD = 4 * HOUR  # how long a warning in one language holds the gate
STRONG_HOLD = DAY  # and how long if it lacks only the users for a page
_STRONG_EVIDENCE = 1000
_MOST_NAMED = 5

Verdict = Literal["pass", "fail", "inconclusive"]


class Gate(NamedTuple):
    verdict: Verdict
    reason: str  # it quotes release names as they are, so escape it like any user's text


def gate(release: str, standings: Iterable[Standing], now_minute: int, stale_after: int = 15) -> Gate:
    """Pass only on fresh evidence that the release, over all its languages together, is within the margin.

    A language with too little data does not hold the gate, and one with a warning holds it for a limited time.
    """
    rows = [row for row in standings if row.release == release]
    whole = next((row for row in rows if row.language is None), None)
    if whole is None:
        return Gate("inconclusive", "unknown release: none of its events has been evaluated")
    languages = [row for row in rows if row.language is not None]
    if whole.status == "failing":
        failing = [row for row in languages if row.status == "failing"]
        where = f"in {_named(failing)}" if failing else "across languages"
        against = _against(failing[0] if failing else whole)
        return Gate("fail", f"regression {where} against {against}, with evidence {whole.evidence:.3g}")
    if now_minute - whole.last_seen > stale_after:
        return Gate("inconclusive", f"stale: its last evaluated event is {now_minute - whole.last_seen} minutes old")
    for row in (whole, *languages):
        if _holds(row, now_minute):
            where = "across languages" if row.language is None else f"in {row.language}"
            return Gate("inconclusive", f"an open warning {where}: {row.warnings.replace(',', ', ')}")
    margin = f"{whole.margin * 100:g}% plus {whole.tolerance * 100:g} percentage points"
    if whole.within_margin:
        return Gate("pass", f"within {margin} of {_against(whole)}{_caveats(languages)}")
    if whole.baseline is None:
        return Gate("inconclusive", "no baseline: there is no other release, or too little history, to compare it with")
    return Gate("inconclusive", f"too little evidence so far that it is within {margin} of {_against(whole)}")


def _holds(row: Standing, now_minute: int) -> bool:
    if not row.warnings:
        return False
    if row.language is None or KINDS[EMPTY] in row.warnings.split(","):
        return True
    return now_minute - row.warned_at < (STRONG_HOLD if row.evidence >= _STRONG_EVIDENCE else WEAK_HOLD)


def _against(row: Standing) -> str:
    if row.baseline is None:
        return "its own history"
    return row.baseline if row.comparison == "concurrent" else f"the history of {row.baseline}"


def _caveats(languages: Sequence[Standing]) -> str:
    warned = [row for row in languages if row.warnings]
    unproven = [row for row in languages if not row.warnings and not row.within_margin]
    notes = [f"; a warning in {_named(warned)} did not grow into a page"] if warned else []
    if unproven:
        notes.append(f"; too little data to say so of {_named(unproven)} alone")
    return "".join(notes)


def _named(rows: Sequence[Standing]) -> str:
    names = ", ".join(str(row.language) for row in rows[:_MOST_NAMED])
    return names if len(rows) <= _MOST_NAMED else f"{names} and {len(rows) - _MOST_NAMED} more"
