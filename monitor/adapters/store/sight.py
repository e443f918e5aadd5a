"""What the store shows of the monitor's own sight. Times are epoch seconds."""

from __future__ import annotations

from monitor.adapters.store.database import Database
from monitor.alerting.coverage import Reasons
from monitor.alerting.health import LEAD_SECONDS, Silence
from monitor.counting.names import OTHER

_HOUR, _DAY = 3600, 86_400
_DAYS_BACK = 7
_BOUND_SECONDS = 6 * _HOUR  # so that a bound met now and then is one alert
_SPAN = "time >= toDateTime({start:UInt32}) AND time < toDateTime({stop:UInt32})"


def positions(database: Database, stream: str) -> dict[int, int]:
    """For each partition, the next offset to count."""
    query = "SELECT partition, max(next) AS next FROM ranges WHERE stream = {stream:String} GROUP BY partition"
    return {row["partition"]: row["next"] for row in database.rows(query, stream=stream)}


def losses(database: Database, now: int) -> tuple[int, int]:
    """The offsets found lost in the last day, and when the latest were."""
    query = """
    SELECT sum(lost) AS offsets, toUInt32(max(stored_at)) AS at FROM ranges
    WHERE lost > 0 AND stored_at > toDateTime({start:UInt32})"""
    [row] = database.rows(query, start=now - _DAY)
    return row["offsets"], row["at"]


def silence(database: Database, now: int) -> Silence | None:
    """The time since the last event, or None if there has been none."""
    columns = "toUInt32(min(time)) AS first, toUInt32(max(time)) AS last, count() AS rows"
    [hours] = database.rows(f"SELECT {columns} FROM hour_counts WHERE {_SPAN}", start=0, stop=now)
    if not hours["rows"]:
        return None
    [minutes] = database.rows(f"SELECT {columns} FROM minute_counts WHERE {_SPAN}", start=hours["last"], stop=now)
    since = min(max(minutes["last"], hours["last"]) + 60, now)

    def records(start: int, stop: int) -> int:
        query = f"SELECT sum(records) FROM minute_counts WHERE {_SPAN}"
        return int(database.value(query, start=max(start, 0), stop=stop))

    shifts = [days * _DAY for days in range(1, _DAYS_BACK + 1)]
    usable = [shift for shift in shifts if now - since <= shift <= since - hours["first"]]
    days = [(records(since - back - LEAD_SECONDS, since - back), records(since - back, now - back)) for back in usable]
    return Silence(since, records(since - LEAD_SECONDS, since), days)


def periods(database: Database, now: int) -> dict[int, Reasons]:
    """Records by reason: for each of the latest minutes, and each hour of the week before them."""
    cut = now - now % _HOUR - _HOUR
    spans = {"hour_counts": (cut - _DAYS_BACK * _DAY, cut), "minute_counts": (cut, now)}
    columns = "toUInt32(time) AS at, sumMap(map(toString(reason), records)) AS reasons"
    return {
        row["at"]: row["reasons"]
        for view, (start, stop) in spans.items()
        for row in database.rows(f"SELECT {columns} FROM {view} WHERE {_SPAN} GROUP BY at", start=start, stop=stop)
    }


def limits_reached(database: Database, now: int) -> list[str]:
    """The keys of [limits] that recent records have run into."""
    query = f"""
    SELECT DISTINCT multiIf(
        release = {{other:String}}, 'releases or name_length',
        startsWith(reason, 'too_many_'), replaceOne(toString(reason), 'too_many_', ''),
        position(labels, {{quoted:String}}) > 0, 'label_values or name_length', '') AS key
    FROM hour_counts WHERE {_SPAN} AND key != '' ORDER BY key"""
    rows = database.rows(query, other=OTHER, quoted=f':"{OTHER}"', start=now - _BOUND_SECONDS, stop=now)
    return [row["key"] for row in rows]
