"""The detector's input and its checkpoints. Minutes and hours are counted from the epoch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import orjson

from monitor.adapters.store.database import Database
from monitor.counting.names import OTHER
from monitor.detection.counts import Counts

Periods = dict[int, dict[str, list[Counts]]]  # by minute or hour, then by rule
Seen = Mapping[str, int]  # records by release

_CLOCK_SLACK_SECONDS = 180
_STRAY_SHARE = 0.02
_HEARD = "(outcome = 'scored' OR reason = 'empty') AND release != {other:String}"
_COUNTS = f"""
SELECT intDiv(toUInt32(time), {{step:UInt32}}) AS period, rule, language, release, sum(utterances), sum(violations),
    sum(eligible), sum(votes), sumMapIf(map(toString(script), votes), votes > 0), sumForEach(signals_eligible),
    sumForEach(signals_votes)
FROM SOURCE AND {_HEARD} GROUP BY period, rule, language, release ORDER BY period, rule, language, release"""
_SPAN = "time >= toDateTime({start:UInt32}) AND time < toDateTime({stop:UInt32})"


@dataclass(frozen=True)
class Checkpoint:
    hour: int
    seen: Seen
    state: str  # of the detectors when the hour ended; empty if it was not worth keeping


def minutes(database: Database, start: int, stop: int) -> Periods:
    return _periods(database, f"minute_counts WHERE {_SPAN}", step=60, start=start * 60, stop=stop * 60)


def hours(database: Database, wanted: Sequence[int]) -> Periods:
    source = "hour_counts WHERE time IN (SELECT toDateTime(arrayJoin({times:Array(UInt32)})))"
    return _periods(database, source, step=3600, times=[hour * 3600 for hour in wanted if hour >= 0])


def heard(database: Database, start: int, stop: int) -> dict[int, Seen]:
    """For each hour in [start, stop) that had traffic, how much."""
    query = f"""
    SELECT intDiv(toUInt32(time), 3600) AS hour, sumMap(map(toString(release), records)) AS seen FROM hour_counts
    WHERE {_SPAN} AND {_HEARD} GROUP BY hour ORDER BY hour"""
    rows = database.rows(query, start=start * 3600, stop=min(stop * 3600, 2**32 - 1), other=OTHER)
    return {row["hour"]: row["seen"] for row in rows}


def horizon(database: Database) -> int | None:
    """The minute from which records are taken for strays from fast clocks. None if there are none, or too many."""
    query = f"""
    WITH toStartOfMinute(now()) + {_CLOCK_SLACK_SECONDS} AS soon
    SELECT intDiv(toUInt32(soon), 60) AS minute, sum(records) AS ahead
    FROM minute_counts WHERE time >= soon AND {_HEARD}"""
    [row] = database.rows(query, other=OTHER)
    total = row["ahead"] and database.value(f"SELECT sum(records) FROM hour_counts WHERE {_HEARD}", other=OTHER)
    return int(row["minute"]) if row["ahead"] < _STRAY_SHARE * total else None


def evaluated_until(database: Database) -> int:
    """The minute that evaluation has reached, or the present one if that is earlier."""
    return int(database.value("SELECT intDiv(toUInt32(least(max(last_seen) + 60, now())), 60) FROM standings"))


def forget_conclusions(database: Database) -> None:
    """Make the next evaluation start from nothing, unless minutes that it would need have expired."""
    if database.value("SELECT (SELECT sum(records) FROM minute_counts) = (SELECT sum(records) FROM hour_counts)"):
        for table in ("checkpoints", "alert_versions", "standing_versions"):
            database.execute(f"TRUNCATE TABLE {table}")


def evaluated(database: Database, start: int) -> dict[int, Seen]:
    """For each hour from `start` on that has been evaluated, how much traffic it had then."""
    query = "SELECT intDiv(toUInt32(hour), 3600) AS number, seen FROM checkpoints FINAL WHERE number >= {start:UInt32}"
    return {row["number"]: row["seen"] for row in database.rows(query, start=start)}


def last_checkpoint(database: Database, before: int) -> int | None:
    """The hour to go on from: the last written, since those of later hours may be from before a rewind."""
    query = """
    SELECT intDiv(toUInt32(hour), 3600) AS number FROM checkpoints FINAL WHERE resumable AND number < {before:UInt32}
    ORDER BY written_at DESC, hour DESC LIMIT 1"""
    hour: int | None = database.value(query, before=before)
    return hour


def state(database: Database, hour: int) -> str:
    query = "SELECT argMax(state, written_at) FROM checkpoints WHERE hour = toDateTime({time:UInt32})"
    return str(database.value(query, time=hour * 3600))


def save_checkpoints(database: Database, checkpoints: Iterable[Checkpoint]) -> None:
    rows = [{"hour": c.hour * 3600, "seen": c.seen, "resumable": bool(c.state), "state": c.state} for c in checkpoints]
    database.insert("checkpoints", rows)


def _periods(database: Database, source: str, **parameters: object) -> Periods:
    data = database.read(_COUNTS.replace("SOURCE", source), parameters | {"other": OTHER}, "JSONCompactEachRow")
    periods: Periods = defaultdict(lambda: defaultdict(list))
    for period, rule, *counts in map(orjson.loads, data.splitlines()):
        periods[period][rule].append(Counts(*counts))
    return periods
