"""What a sample of records says about a setup, and what to fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from monitor.counting.outcomes import OUTCOME_BY_REASON

Status = Literal["ok", "warn", "fail"]

_WARN_BELOW, _FAIL_BELOW = 0.95, 0.5
_MAPPING = "map your fields, or choose a preset, in [event_fields] (docs/input.md)"
_LIMITS = "raise the bound in [limits]"
_FIXES = {
    "not_json": "each record must be one JSON object; check --events-topic",
    "schema_registry": "Avro and Protobuf are not read; copy the topic to JSON",
    "missing_field": _MAPPING,
    "wrong_type": _MAPPING,
    "bad_timestamp": "send ts as epoch milliseconds, or leave it out",
    "no_settings": "check the settings, and that their user_id is written as the events' is and their ts is earlier",
    "no_language": "these users' settings name no language",
    "unknown_language": "give these tags an alphabet in [alphabets] (docs/rule.md)",
    **dict.fromkeys(("too_large", "too_deep", "too_many_users", "too_many_language_lists"), _LIMITS),
}


class Finding(NamedTuple):
    check: str
    status: Status
    detail: str


def of_events(reasons: Counter[str], problem: str) -> Iterator[Finding]:
    """The shares that parse and that join. `problem` is what was wrong with the first rejected record."""
    rejected, unscored = _with(reasons, "rejected"), _with(reasons, "unscored")
    del unscored["empty"]  # it joined
    yield _share("parse", "sampled records parse", reasons.total(), rejected, problem)
    utterances = reasons.total() - rejected.total() - _with(reasons, "skipped").total()
    if utterances:
        yield _share("join", "utterances have a usable language", utterances, unscored)
    elif rejected.total() < reasons.total():
        yield Finding("join", "fail", "every record is interim or a repeat: check is_final and event_id")


def warning(reasons: Counter[str]) -> str:
    """What to fix if most records could not be scored, else nothing."""
    unusable = _with(reasons, "rejected") + _with(reasons, "unscored")
    if unusable.total() <= reasons[""]:
        return ""
    [(reason, count)] = unusable.most_common(1)
    share = unusable.total() / (unusable.total() + reasons[""])
    return f"{share:.0%} of the records were not scored. {count:,} are {reason}: {_FIXES.get(reason, _MAPPING)}"


def of_settings(records: int, rejected: int, problem: str) -> Finding:
    if not records:
        return Finding("settings", "warn", "the topic is empty")
    detail = f"{1 - rejected / records:.1%} of {records:,} records parse"
    fix = f". The first problem: {problem}; see [settings_fields] in docs/input.md" if rejected else ""
    return Finding("settings", _status(1 - rejected / records), detail + fix)


def _with(reasons: Counter[str], outcome: str) -> Counter[str]:
    return Counter({reason: count for reason, count in reasons.items() if OUTCOME_BY_REASON[reason] == outcome})


def _share(check: str, claim: str, total: int, faults: Counter[str], problem: str = "") -> Finding:
    share = 1 - faults.total() / total
    sentences = [
        f"{share:.1%} of {total:,} {claim}",
        *(f"{count:,} {reason}: {_FIXES.get(reason, 'see docs/input.md')}" for reason, count in faults.most_common()),
        *([f"The first problem: {problem}"] if problem else []),
    ]
    return Finding(check, _status(share), ". ".join(sentences))


def _status(share: float) -> Status:
    return "fail" if share < _FAIL_BELOW else "warn" if share < _WARN_BELOW else "ok"
