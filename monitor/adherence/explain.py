"""A verdict in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from monitor.adherence.characters import Kind, reportable, script_name, traits_of
from monitor.adherence.tags import english_name
from monitor.adherence.verdict import Verdict

MOST_OFFENDERS = 20


def outcome(verdict: Verdict) -> str:
    """One line, such as `violation (letter)` or `ok, with signals: ascii_only`."""
    if verdict.reason == "unknown_language":
        return f"unscored: unknown language {verdict.unknown!r}"
    if verdict.reason == "no_language":
        return "unscored: no language is named"
    if verdict.violation is None:
        summary = "unscored: the text is empty"
    else:
        summary = f"violation ({verdict.cause})" if verdict.violation else "ok"
    signals = [signal for signal in verdict.signals if signal != "empty"]
    return f"{summary}, with signals: {', '.join(signals)}" if signals else summary


def offenders(verdict: Verdict) -> list[str]:
    """A line for each offender, such as `ç U+00E7, Latin, not in German`."""
    characters = verdict.characters
    if not characters:
        return []
    languages = " or ".join(
        map(english_name, sorted(verdict.languages, key=lambda tag: (tag != verdict.language, tag)))
    )
    lines = [f"{char} U+{ord(char):04X}, {_kind(char)}, not in {languages}" for char in characters[:MOST_OFFENDERS]]
    return lines if len(lines) == len(characters) else [*lines, f"and {len(characters) - len(lines):,} more"]


def runs(verdict: Verdict) -> Iterator[tuple[bool, str]]:
    """The transcript in pieces, each with whether it offends."""
    offending = frozenset(verdict.characters)
    for offends, run in groupby(verdict.transcript, lambda char: reportable(char) in offending):
        yield offends, "".join(run)


def _kind(char: str) -> str:
    return "broken text" if traits_of(char).kind is Kind.BROKEN else script_name(char)
