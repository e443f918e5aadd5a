"""What the store knows of the streams that it has counted."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from monitor.adapters.store.database import Database
from monitor.errors import InputError

FILE = "file:"  # begins a file's stream; no topic can have a colon in its name


def refuse_to_mix(database: Database, *, files: bool) -> None:
    """Keep replayed files and live topics apart. `files` says which are about to be stored."""
    others = "SELECT count() FROM ranges WHERE startsWith(stream, {file:String}) != {files:Bool}"
    if database.value(others, file=FILE, files=files):
        held = "a live monitor's counts" if files else "replayed files"
        raise InputError(f"this store holds {held}; use another --data or database, or pass --mix to add to it")


def counted_fingerprints(database: Database, family: str, start: int, stop: int) -> NDArray[np.uint64]:
    """The fingerprints stored for positions [start, stop) by files whose stream begins with `family`."""
    query = """
    SELECT arrayJoin(arraySlice(fingerprints, greatest({start:Int64} - start, 0) + 1, {stop:Int64} - {start:Int64}))
    FROM ranges WHERE startsWith(stream, {family:String}) AND start < {stop:Int64} AND next > {start:Int64}"""
    return np.frombuffer(database.read(query, {"family": family, "start": start, "stop": stop}, "RowBinary"), "<u8")


def established_releases(database: Database, limit: int) -> dict[str, int]:
    """The busiest releases of the last stored day, each with the epoch day on which it was last heard."""
    query = """
    SELECT release, intDiv(toUInt32(max(time)), 86400) AS day FROM hour_counts
    WHERE time >= (SELECT max(time) FROM hour_counts WHERE time <= now()) - INTERVAL 1 DAY AND time <= now()
    GROUP BY release ORDER BY sum(utterances) DESC LIMIT {limit:UInt32}"""
    return {row["release"]: row["day"] for row in database.rows(query, limit=limit)}


def closed_until(database: Database, stream: str, grace: int) -> int | None:
    """The epoch second up to which every partition of a topic has delivered, or None if none has reported.

    A partition with traffic has delivered up to the time of its latest records, but is waited for only a minute if
    it has no more to read. An idle one holds nothing back while its worker keeps saying so.
    """
    query = """
    SELECT count() AS partitions, toUInt32(now()) AS now, toUInt32(max(event_time)) AS latest,
        minIfOrNull(toUInt32(multiIf(idle, reported, lag > 0, event_time, greatest(event_time, reported - 60))),
            NOT idle OR reported < now - 30) AS slowest
    FROM (
        SELECT argMax(event_time, seq) AS event_time, argMax(idle, seq) AS idle, argMax(lag, seq) AS lag,
            max(stored_at) AS reported
        FROM logged_ranges WHERE stream = {stream:String} AND seq + 2000 > (SELECT max(seq) FROM commits)
        GROUP BY partition
    )"""
    [row] = database.rows(query, stream=stream)
    if not row["partitions"]:
        return None
    if row["slowest"] is not None:
        return max(int(row["slowest"]) - grace, 0)
    return int(row["now"] - grace if row["latest"] <= row["now"] else row["latest"] + 60)
