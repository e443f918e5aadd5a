"""Lay rates out by language and release, with what needs attention first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from monitor.adapters.store.database import Row

ALERTING = ("failing", "warning")
_ORDER = (*ALERTING, "baseline", "healthy", "not enough data", "stale")


@dataclass(frozen=True)
class Matrix:
    """The rates under one rule. The language "" stands for a release as a whole."""

    rule: str
    releases: list[str]
    languages: list[str]
    utterances: Counter[str]  # by release
    rates: dict[tuple[str, str], Row]  # by release and language
    states: dict[tuple[str, str], Row]


def matrices(rates: Sequence[Row], states: Sequence[Row], stale: bool) -> list[Matrix]:
    """One for each rule, the latest first. `stale` says whether the data as a whole is."""
    last_seen = {state["rule"]: state["last_seen"] for state in sorted(states, key=lambda state: state["last_seen"])}
    rules = sorted({row["rule"] for row in (*rates, *states)}, key=lambda rule: (last_seen.get(rule, ""), rule))
    return [_matrix(rule, _by_cell(rates, rule), _by_cell(states, rule), stale) for rule in reversed(rules)]


def state_of(states: Iterable[Row], language: str, stale: bool) -> Row:
    """A release's state in a language, from its `states`. What the detector has not judged is never healthy."""
    by_language = {state["language"]: state for state in states}
    return by_language.get(language) or _unjudged(by_language.get(""), stale)


def _unjudged(whole: Row | None, stale: bool) -> Row:
    stale = whole["stale"] if whole else stale
    state = "stale" if stale else "not enough data"
    return {"state": state, "verdict": "not enough data", "stale": stale, "evidence": None, "comparison": ""}


def _by_cell(rows: Sequence[Row], rule: str) -> dict[tuple[str, str], Row]:
    return {(row["release"], row["language"]): row for row in rows if row["rule"] == rule}


def _matrix(rule: str, rates: dict[tuple[str, str], Row], known: dict[tuple[str, str], Row], stale: bool) -> Matrix:
    alerting = [cell for cell, state in known.items() if state["state"] in ALERTING]
    cells = {*rates, *alerting, *((release, "") for release, _ in (*rates, *known))}
    states = {cell: known.get(cell) or _unjudged(known.get((cell[0], "")), stale) for cell in cells}
    by_release: Counter[str] = Counter()
    by_language: Counter[str] = Counter()
    for (release, language), row in rates.items():
        by_release[release] += row["utterances"]
        by_language[language] += row["utterances"]
    worst = {language: states[release, language]["state"] for release, language in alerting}
    worst |= {language: "failing" for release, language in alerting if states[release, language]["state"] == "failing"}
    releases = sorted(
        {release for release, _ in cells},
        key=lambda name: (_ORDER.index(states[name, ""]["state"]), -by_release[name], name),
    )
    languages = sorted(
        {language for _, language in cells if language},
        key=lambda tag: (_ORDER.index(worst.get(tag, "healthy")), -by_language[tag], tag),
    )
    return Matrix(rule, releases, languages, by_release, rates, states)
