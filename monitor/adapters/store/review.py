"""The figures of one release against its baseline, in one language or in all. They are all under one rule."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from monitor.adapters.store.database import Database, Row
from monitor.adapters.store.overview import alerts
from monitor.adapters.store.recency import HOUR
from monitor.adapters.store.report import WINDOW, Window

_STEPS = [60 * minutes for minutes in (1, 2, 5, 10, 15, 30)] + [HOUR * hours for hours in (1, 2, 3, 6, 12, 24, 168)]
_MOST_POINTS = 60
_MOST_CHARACTERS = 24
_QUERIES_AT_ONCE = 3

_LANGUAGE = "({language:String} = '' OR language = {language:String})"
_OWN = "rule = {rule:String} AND release = {release:String}"
_BOTH = "rule = {rule:String} AND release IN ({release:String}, {baseline:String})"
_OF_LANGUAGE = f"{WINDOW}, language = {{language:String}}"

_RULES = f"""
SELECT rule, toUInt32(min(time)) AS first_hour FROM hour_counts
WHERE release = {{release:String}} AND {_LANGUAGE} AND outcome IN ('scored', 'unscored')
    AND time >= toStartOfHour(toDateTime({{since:UInt32}})) AND time < toDateTime({{until:UInt32}})
GROUP BY rule ORDER BY max(time) DESC, first_hour DESC, rule"""
_SERIES = f"""
SELECT release, time, utterances, violations, lavr FROM lavr_over_time({_OF_LANGUAGE}, step = {{step:UInt32}})
WHERE {_BOTH} ORDER BY time, release"""
_PARTS = {
    "changes": f"SELECT * FROM changes_between({WINDOW}) WHERE {_OWN} AND {_LANGUAGE} ORDER BY utterances DESC",
    "dimensions": f"SELECT * EXCEPT rule FROM dimensions_between({_OF_LANGUAGE}) WHERE {_BOTH} ORDER BY ALL",
    "causes": f"""
        SELECT release, script, cause, sum(causes.violations) AS violations FROM causes_between({WINDOW}) AS causes
        WHERE {_BOTH} AND {_LANGUAGE} GROUP BY ALL ORDER BY violations DESC, script, cause""",
    "signals": f"""
        SELECT release, signal, sum(signals.seen) AS seen, sum(signals.examined) AS examined
        FROM signals_between({WINDOW}) AS signals WHERE {_BOTH} AND {_LANGUAGE} GROUP BY ALL ORDER BY ALL""",
    "characters": f"""
        SELECT code_point, violations FROM characters_between({_OF_LANGUAGE}) WHERE {_OWN}
        ORDER BY violations DESC, code_point LIMIT {_MOST_CHARACTERS}""",
}


@dataclass(frozen=True)
class Subject:
    release: str
    language: str = ""  # all of them
    rule: str = ""  # the latest


@dataclass(frozen=True)
class Review:
    release: str
    language: str
    rule: str
    rules: list[str]  # that it has counts under; none if it has no counts in the window
    baseline: str | None
    states: list[Row]  # the release's, in every language
    alerts: list[Row]
    drawn: Window  # the part of the window that the series covers
    step: int
    series: list[Row]
    changes: list[Row]
    dimensions: list[Row]
    causes: list[Row]
    signals: list[Row]
    characters: list[Row]


def review(database: Database, window: Window, subject: Subject, end: int) -> Review:
    """The series stops at `end`, or with the window if that is sooner."""
    release, language = subject.release, subject.language
    found = window.rows(database, _RULES, release=release, language=language)
    first_hours = {row["rule"]: row["first_hour"] for row in found}
    rule = subject.rule or next(iter(first_hours), "")
    states = database.rows(f"SELECT * FROM states WHERE {_OWN}", rule=rule, release=release)
    baseline = next((state["baseline"] for state in states if state["language"] == language), None)
    names = {"rule": rule, "release": release, "language": language, "baseline": baseline or release}
    drawn = _life(window, first_hours.get(rule, window.since), end)
    with ThreadPoolExecutor(_QUERIES_AT_ONCE) as pool:
        pending = {part: pool.submit(partial(window.rows, database, sql, **names)) for part, sql in _PARTS.items()}
        step, series = _series(database, drawn, names)
        parts = {part: rows.result() for part, rows in pending.items()}
    history = alerts(database, release, language)
    return Review(release, language, rule, list(first_hours), baseline, states, history, drawn, step, series, **parts)


def _life(window: Window, first_hour: int, end: int) -> Window:
    """The part of the window in which the release ran, and a little of the time before."""
    until = min(window.until, end)
    return Window(max(window.since, first_hour - max(until - first_hour, 0) // 4), until)


def _series(database: Database, window: Window, names: dict[str, str]) -> tuple[int, list[Row]]:
    step = next((step for step in _STEPS if window.until - window.since <= step * _MOST_POINTS), _STEPS[-1])
    rows = window.rows(database, _SERIES, step=step, **names)
    if not rows and step < HOUR:  # the minutes have expired
        return HOUR, window.rows(database, _SERIES, step=HOUR, **names)
    return step, rows
