"""Alerts on records that arrive but are not scored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from monitor.alerting.episodes import Episode
from monitor.alerting.health import Condition, Health
from monitor.counting.outcomes import OUTCOME_BY_REASON

Reasons = Mapping[str, int]  # records by reason

_RECENT_SECONDS = 600
_ENOUGH = 5  # times `jump_records`: thin traffic is judged over a longer time, which holds this many records
_BLIND = 0.9  # a share that pages whatever is usual
_WIDEST_SWING = 0.25  # the usual share may double in the course of a day, by up to this much
_OUTCOMES = OUTCOME_BY_REASON | {"empty": "scored"}  # the detector sees empty output, and alerts on it itself


def unseen(periods: Mapping[int, Reasons], firing: Sequence[Episode], health: Health, now: int) -> Iterator[Condition]:
    """`periods` are minutes and, before those, hours, by their first epoch second."""
    start = _recent_start(periods, health, now)
    recent = _summed(reasons for time, reasons in periods.items() if time >= start)
    outcomes = _by_outcome(recent)
    if not (total := _utterances(outcomes)) and outcomes["skipped"] >= health.jump_records * _ENOUGH:
        yield Condition("skipped_records", "page", start, f"Every record is skipped: {_leading(recent, 'skipped')}.")
    for outcome in ("rejected", "unscored") if total else ():
        kind, records = f"{outcome}_records", outcomes[outcome]
        open_ = {episode.severity: episode for episode in firing if episode.kind == kind}
        onset = min([start, *(episode.since for episode in open_.values())])
        before = _by_outcome(_summed(reasons for time, reasons in periods.items() if time < onset))
        known = _utterances(before) >= health.jump_records
        usual = before[outcome] / _utterances(before) if known else 0.0
        rise = max((min(usual, _WIDEST_SWING) + health.jump) * total, health.jump_records)
        against = f", against {usual:.1%} before" if known else ""
        summary = (
            f"{records / total:.1%} of recent records are {outcome} ({records:,} of {total:,}){against}: "
            f"{_leading(recent, outcome)}."
        )
        if records >= max(health.jump_records, total * (_BLIND / 2 if "page" in open_ else _BLIND)):
            yield Condition(kind, "page", start, summary)
        # Some users never have settings, so unscored records need a past to be compared with. No rejection is usual.
        if (known or outcome == "rejected") and records - usual * total >= (rise / 2 if open_ else rise):
            yield Condition(kind, "warn", start, summary)


def _recent_start(periods: Mapping[int, Reasons], health: Health, now: int) -> int:
    start, records = now, 0
    for time in sorted(periods, reverse=True):
        if time < now - _RECENT_SECONDS and records >= health.jump_records * _ENOUGH:
            break
        start, records = time, records + sum(periods[time].values())
    return start


def _summed(parts: Iterable[Reasons]) -> Counter[str]:
    return sum(map(Counter, parts), Counter[str]())


def _by_outcome(reasons: Reasons) -> Counter[str]:
    return _summed({_OUTCOMES[reason]: records} for reason, records in reasons.items())


def _utterances(outcomes: Counter[str]) -> int:
    return outcomes.total() - outcomes["skipped"]


def _leading(reasons: Counter[str], outcome: str) -> str:
    return ", ".join(f"{n:,} {reason}" for reason, n in reasons.most_common() if _OUTCOMES[reason] == outcome)
