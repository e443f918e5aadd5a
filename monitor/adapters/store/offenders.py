"""Where the records behind violations are."""

from __future__ import annotations

from dataclasses import dataclass

from monitor.adapters.store import alerts
from monitor.adapters.store.database import Database, Row
from monitor.adapters.store.report import END_OF_TIME, Window
from monitor.errors import InputError

_LATEST = """
SELECT time, language, release, script, cause, code_points, stream, partition, offset FROM violations
WHERE time >= toDateTime({since:UInt32}) AND time < toDateTime({until:UInt32}) AND {release:String} IN ('', release)
    AND {language:String} IN ('', language) AND {script:String} IN ('', script)
ORDER BY time DESC, stream, partition, offset DESC LIMIT {limit:UInt32}"""


@dataclass(frozen=True)
class Selection:
    """Which violations. What is given overrides what the alert says."""

    alert: str | None = None
    release: str | None = None
    language: str | None = None
    script: str | None = None
    since: int | None = None
    until: int | None = None


def latest_violations(database: Database, chosen: Selection, limit: int) -> list[Row]:
    """The newest first. Each has the `characters` at fault and the record's position."""
    release, language, script, since, until = "", "", "", 0, END_OF_TIME
    if chosen.alert:
        alert = next((episode for episode in alerts.episodes(database) if episode.id == chosen.alert), None)
        if alert is None:
            raise InputError(f"the store has no alert {chosen.alert!r}; `lavr alerts --json` gives their ids")
        if alert.kind != "regression":
            raise InputError(f"positions are kept only for violations, and this alert is of kind {alert.kind}")
        release, language, script = alert.release or "", alert.language or "", alert.script
        since, until = alert.since, alert.resolved_at or END_OF_TIME
    window = Window(*(min(max(time, 0), END_OF_TIME) for time in (chosen.since or since, chosen.until or until)))
    wanted = {
        "release": chosen.release or release,
        "language": chosen.language or language,
        "script": chosen.script or script,
    }
    rows = window.rows(database, _LATEST, limit=limit, **wanted)
    for row in rows:
        row["characters"] = "".join(chr(point) for point in row.pop("code_points") if point)
    return rows
