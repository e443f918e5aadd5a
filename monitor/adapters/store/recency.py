"""Where a store's data ends, which is where the page opens. Times are epoch seconds."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from monitor.adapters.store.database import Database

STALE_SECONDS = 15 * 60  # as in the view `states`
HOUR = 3600
_FEW = 5  # records that may be strays in a store of any size
_HEARD = "outcome IN ('scored', 'unscored') AND ({release:String} = '' OR release = {release:String})"


def data_end(database: Database, now: int, release: str = "") -> int | None:
    """The end of the last minute with events, of one release or of any. Stray timestamps are passed over."""
    end, records = _last_minute(database, release, now - STALE_SECONDS, now + 1)
    if records > _FEW:
        return end
    query = f"SELECT toUInt32(time) AS hour, sum(records) AS total FROM hour_counts WHERE {_HEARD} GROUP BY hour"
    hours = {row["hour"]: row["total"] for row in database.rows(query, release=release)}
    if not hours:
        return None
    hour = last_hour(hours, now)
    end, records = _last_minute(database, release, hour, now + 1 if hour <= now < hour + HOUR else hour + HOUR)
    return end if records else hour + HOUR  # its minutes have expired


def last_hour(records: Mapping[int, int], now: int) -> int:
    """The last of these hours, leaving out a few records after a silence, and the future unless the data is there."""
    strays = min(max(_FEW, max(records.values()) // 100), sum(records.values()) // 3)
    past = [hour for hour in records if hour <= now]
    hours = sorted(past if sum(records[hour] for hour in past) > strays else records, reverse=True)
    last, passed_over = hours[0], 0
    for later, earlier in pairwise(hours):
        passed_over += records[later]
        if passed_over > strays:
            break
        if later - earlier > HOUR:
            last = earlier
    return last


def is_stale(end: int | None, now: int) -> bool:
    """Data dated ahead of the clock says no more about the present than old data does."""
    return end is None or abs(now - end) > STALE_SECONDS


def _last_minute(database: Database, release: str, start: int, stop: int) -> tuple[int, int]:
    query = f"""
    SELECT toUInt32(max(time)) + 60 AS end, sum(records) AS total FROM minute_counts
    WHERE time >= toDateTime({{start:UInt32}}) AND time < toDateTime({{stop:UInt32}}) AND {_HEARD}"""
    [row] = database.rows(query, release=release, start=start, stop=stop)
    return row["end"], row["total"]
