"""How far the monitor has got, and the rollout verdict that depends on it."""

from __future__ import annotations

from monitor.adapters.store import alerts, streams
from monitor.adapters.store.database import Database
from monitor.alerting.progress import Progress
from monitor.counting.names import OTHER
from monitor.detection.gate import Gate, gate

_PARTITIONS = """
WITH (SELECT max(seq) FROM commits) AS head, (SELECT any(stream) FROM logged_ranges WHERE seq = head) AS latest
SELECT any(stream) AS name, toUInt32(now()) AS now, toUInt32(min(reported)) AS reported_at,
    minIfOrNull(toUInt32(event_time), lag > 0) AS reading,
    toUInt32((SELECT argMax(last_seen, (updated_at, last_seen)) FROM standings)) AS evaluated
FROM (
    SELECT stream, max(stored_at) AS reported, argMax(event_time, seq) AS event_time, argMax(lag, seq) AS lag
    FROM logged_ranges WHERE stream = latest AND seq + 2000 > head GROUP BY stream, partition
)"""
_WAITING = """
SELECT toUInt32(max(time)) FROM minute_counts
WHERE time > toDateTime({evaluated:UInt32}) AND time < toDateTime({due:UInt32})
    AND (outcome = 'scored' OR reason = 'empty') AND release != {other:String}"""


def progress(database: Database) -> Progress:
    [row] = database.rows(_PARTITIONS)
    live = not row["name"].startswith(streams.FILE)
    due = max(row["now"], streams.closed_until(database, row["name"], 0) or 0) if live else row["now"]
    waiting = database.value(_WAITING, evaluated=row["evaluated"], due=due - due % 60, other=OTHER)
    return Progress(row["now"], live, row["reported_at"], row["reading"], row["evaluated"], waiting)


def verdict(database: Database, release: str, stale_minutes: int) -> Gate:
    """A failure stands however old it is. A pass needs a monitor that is alive and has caught up."""
    state = progress(database)  # first: the standings can then only be newer than it says
    found = gate(release, alerts.standings(database, release), state.now // 60, stale_minutes)
    if found.verdict == "pass" and (doubt := state.doubt(stale_minutes * 60)):
        return Gate("inconclusive", doubt)
    return found
