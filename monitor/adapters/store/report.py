"""The figures of `lavr report`, from the views."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.adapters.store.database import Database, Row
from monitor.errors import InputError

END_OF_TIME = 2**32 - 3601
WINDOW = "since = toDateTime({since:UInt32}), until = toDateTime({until:UInt32})"  # the arguments of a view
_ORDER = "ORDER BY language, release, rule"


@dataclass(frozen=True)
class Window:
    """Event times [since, until), in epoch seconds."""

    since: int
    until: int

    @classmethod
    def of(cls, database: Database, since: int | None, until: int | None) -> Window:
        """Widened to whole minutes, or to whole hours where the minutes have expired."""
        if since is not None and until is not None and since >= until:
            raise InputError("--since must be before --until")
        start, stop = (min(max(time, 0), END_OF_TIME) for time in (since or 0, END_OF_TIME if until is None else until))
        start -= start % (60 if since is None else _step(database, start))
        return cls(start, stop if until is None else stop + -stop % _step(database, stop))

    def rows(self, database: Database, query: str, **parameters: object) -> list[Row]:
        """Run a query that has WINDOW in it."""
        return database.rows(query, since=self.since, until=self.until, **parameters)


def _step(database: Database, time: int) -> int:
    hour = "WHERE time >= toDateTime({hour:UInt32}) AND time < toDateTime({hour:UInt32} + 3600)"
    query = f"SELECT (SELECT sum(records) FROM minute_counts {hour}) < (SELECT sum(records) FROM hour_counts {hour})"
    return 3600 if database.value(query, hour=time - time % 3600) else 60


def coverage(database: Database, window: Window) -> list[Row]:
    return window.rows(database, f"SELECT * FROM coverage_between({WINDOW}) ORDER BY records DESC, reason, tag")


def changes(database: Database, window: Window) -> list[Row]:
    """A row for each language and release, with LAVR by settings alone and with habit allowed."""
    query = f"""
    SELECT changes.*, (violations - explained) / utterances AS lavr_with_habit
    FROM (SELECT * FROM changes_between({WINDOW})) AS changes
    LEFT JOIN (SELECT * FROM habitual_between({WINDOW})) AS habitual USING (rule, language, release) {_ORDER}"""
    return window.rows(database, query)


def splits(database: Database, window: Window, by: Sequence[str]) -> list[Row]:
    """A row for each language, release and value of the dimensions `by`, which become columns."""
    labels = database.value(
        "SELECT groupUniqArrayArray(JSONExtractKeys(l)) FROM (SELECT DISTINCT labels AS l FROM hour_counts)"
    )
    for dimension in by:
        if dimension not in (known := ["length", "hint", *labels]):
            raise InputError(f"cannot split by {dimension!r}: the store has {', '.join(known)}. Labels need --labels")
    query = f"SELECT * FROM lavr_split({WINDOW}, by = {{by:Array(String)}}) {_ORDER}, split"
    return [dict(zip(by, row.pop("split"), strict=True)) | row for row in window.rows(database, query, by=list(by))]


def causes(database: Database, window: Window) -> list[Row]:
    return window.rows(database, f"SELECT * FROM causes_between({WINDOW}) {_ORDER}, violations DESC, script, cause")


def signals(database: Database, window: Window) -> list[Row]:
    return window.rows(database, f"SELECT * FROM signals_between({WINDOW}) {_ORDER}, signal")


def habits(database: Database) -> list[Row]:
    """How many users of each language have a habit of some characters."""
    query = "SELECT language, script, arraySort(code_points) AS found, count() AS users FROM habits GROUP BY ALL"
    return database.rows(query)


def habits_by_user(database: Database, only: int | None = None) -> list[Row]:
    """Each habit's `user` (a pseudonym) and `code_points`, oldest first."""
    chosen = "" if only is None else "WHERE user = {user:UInt64}"
    return database.rows(f"SELECT user, code_points FROM habits {chosen} ORDER BY since, script", user=only or 0)
