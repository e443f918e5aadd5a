"""Move the log's rows into the tables that keep them, and trim the log. Any number of processes may do so at once."""

from __future__ import annotations

from dataclasses import dataclass

from monitor.adapters.store.database import Database, race

_LARGE_SEAL = 250_000  # rows of the log
_LOG_PARTITION = 1000  # commits; as in the table's definition
_NEVER = 2**32 - 1
_ONE_BLOCK = {
    "max_insert_threads": 1,
    "min_insert_block_size_rows": 1 << 40,
    "min_insert_block_size_bytes": 1 << 40,
    "max_insert_block_size": 1 << 40,
}


@dataclass(frozen=True)
class Retention:
    """The [retention] table. Days run from when a row is stored, whatever the time of its events."""

    minute_days: int = 35
    hour_days: int = 1100
    violation_days: int = 35

    def __post_init__(self) -> None:
        if not 2 <= self.minute_days <= self.hour_days or self.violation_days < 2:
            raise ValueError("keep at least 2 days, and hours at least as long as minutes")


@dataclass(frozen=True)
class _Table:
    name: str
    rows: str  # selects its rows from the commits being sealed
    blank: str  # the values of a row that counts for nothing
    size: str  # how many rows a commit holds
    every_seconds: int


_COMMITS = "seq > {after:UInt64} AND seq <= {through:UInt64}"
_EXPIRES = f"toDateTime(least(toUInt64(now()) + {{days:UInt32}} * 86400, {_NEVER}))"


def _counts(name: str, time: str, every_seconds: int) -> _Table:
    rows = f"""
    SELECT {_EXPIRES}, {time} AS at, rule, language, release, length, hint, labels, outcome, reason, tag, script, cause,
        sum(records), sum(eligible), sum(habitual), sumForEach(signals), sumForEach(signals_examined),
        sumForEach(signals_eligible), sumForEach(signals_votes)
    FROM logged_counts WHERE {_COMMITS} GROUP BY ALL"""
    blank = f"toDateTime({_NEVER}), toDateTime(0), '', '', '', '', '', '', '', '', '', '', '', 0, 0, 0, [], [], [], []"
    return _Table(name, rows, blank, "length(counts.time)", every_seconds)


_MINUTES = _counts("sealed_minutes", "time", 60)
_HOURS = _counts("sealed_hours", "toStartOfHour(time)", 3600)
_VIOLATIONS = _Table(
    "sealed_violations",
    f"SELECT {_EXPIRES}, * EXCEPT seq FROM logged_violations WHERE {_COMMITS}",
    f"toDateTime({_NEVER}), toDateTime(0), '', '', '', '', '', [], 0, toFloat32(0), false, '', 0, 0",
    "length(violations.time)",
    60,
)
_RANGES = _Table(
    "sealed_ranges",
    f"""SELECT max(stored_at), stream, partition, min(start), max(next), sum(lost), any(fingerprints)
    FROM logged_ranges WHERE {_COMMITS} GROUP BY stream, partition, if(empty(fingerprints), 0, seq)""",
    "toDateTime(0), '', 0, 0, 0, 0, []",
    "arraySum(arrayMap(hashes -> length(hashes), ranges.fingerprints))",
    600,
)


def seal(database: Database, retention: Retention, *, everything: bool = False) -> None:
    """Seal what has waited long enough or grown large enough, or else everything."""

    def seal_due(table: _Table, days: int, end: int | None = None) -> bool:
        after = _through(database, table)
        due = _due_through(database, table, after, everything)
        through = end if due and end is not None else due
        if through > after:
            _copy(database, table, after, through, days)
        return through > after

    # hour_counts reads sealed minutes after the sealed hours, so hours end where a seal of minutes does.
    sealing = True
    while sealing:
        sealing = seal_due(_MINUTES, retention.minute_days)
        seal_due(_HOURS, retention.hour_days, end=_through(database, _MINUTES))
    while seal_due(_VIOLATIONS, retention.violation_days) | seal_due(_RANGES, 0):
        pass
    _trim(database, min(_through(database, table) for table in (_HOURS, _VIOLATIONS, _RANGES)))


def _through(database: Database, table: _Table) -> int:
    return int(database.value(f"SELECT max(through) FROM {table.name}"))


def _due_through(database: Database, table: _Table, after: int, everything: bool) -> int:
    """The last commit to seal now, or 0 if it is too soon."""
    waiting = database.rows(
        f"SELECT seq, now() - stored_at AS age, sum({table.size}) OVER (ORDER BY seq) AS total "
        "FROM commits WHERE seq > {after:UInt64} ORDER BY seq",
        after=after,
    )
    large = [commit for commit in waiting if commit["total"] >= _LARGE_SEAL]
    if large or (waiting and (everything or waiting[0]["age"] >= table.every_seconds)):
        return int((large[0] if large else waiting[-1])["seq"])
    return 0


def _copy(database: Database, table: _Table, after: int, through: int, days: int) -> None:
    """Seal (after, through], unless someone else seals from `after` first.

    ClickHouse adds to the token the number of chunks that the SELECT made, and racers would differ in that. Rows that
    are gathered into one array and spread again are always one chunk.
    """
    sql = f"""
    INSERT INTO {table.name} SELECT {{after:UInt64}}, {{through:UInt64}}, untuple(arrayJoin(groupArray(tuple(*))))
    FROM ({table.rows} UNION ALL SELECT {table.blank})
    HAVING {{after:UInt64}} = (SELECT max(through) FROM {table.name})"""

    def write(token: str) -> None:
        parameters = {"after": after, "through": through, "days": days}
        database.execute(sql, parameters, _ONE_BLOCK | {"insert_deduplication_token": token})

    race(str(after), write, lambda: _through(database, table) > after)


def _trim(database: Database, sealed: int) -> None:
    """Drop the sealed part of the log, but leave a whole partition for writers that are a little behind."""
    first = database.value("SELECT min(seq) FROM commits") // _LOG_PARTITION
    for partition in range(first, sealed // _LOG_PARTITION - 1):
        database.execute(f"ALTER TABLE commits DROP PARTITION {partition}")
