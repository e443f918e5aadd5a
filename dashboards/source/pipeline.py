"""Can the monitor see?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.source import sql
from dashboards.source.parts import FULL, HALF, QUARTER, coloured, figure, frame, lines, rows
from dashboards.source.sql import STEPS, WINDOW

_SILENCE = "SELECT dateDiff('second', maxOrNull(stored_at), now()) AS seconds FROM partition_progress"
_LAG = "SELECT sumOrNull(lag) AS records FROM partition_progress"
_LOST = "SELECT sumOrNull(lost) AS offsets FROM ranges WHERE $__timeFilter(stored_at)"
_SCORED = (
    f"SELECT sumIf(records, outcome = 'scored') / nullIf(sum(records), 0) AS share FROM coverage_between({WINDOW})"
)
_RECORDS = f"SELECT time, outcome, sum(records) AS total FROM counts_over_time({STEPS}) GROUP BY ALL ORDER BY time"

_PARTITIONS = """
SELECT stream, partition, next AS `next offset`, lag, nullIf(event_time, toDateTime(0)) AS `event time`,
    stored_at AS `last stored`
FROM partition_progress ORDER BY lag DESC, stream, partition"""

_RELEASES = """
SELECT release, rule, state, last_seen AS `last evaluated event` FROM states
WHERE language = '' AND last_seen >= $__fromTime ORDER BY last_seen DESC, release"""

_OWN_ALERTS = """
SELECT severity, kind, fired_at AS fired, resolved_at AS resolved, summary FROM alerts
WHERE release IS NULL AND fired_at <= $__toTime AND ifNull(resolved_at >= $__fromTime, 1) ORDER BY fired DESC"""


def build() -> Dashboard:
    panels = [
        figure("Since anything was stored", _SILENCE, QUARTER, "s"),
        figure("Lag at the last commit", _LAG, QUARTER),
        figure("Offsets lost to retention", _LOST, QUARTER),
        figure("Records scored", _SCORED, QUARTER, "percentunit"),
        lines("Records by outcome", _RECORDS, HALF, "short", "outcome"),
        rows("Coverage", sql.REASONS, HALF, height=9, percent=["share"]),
        rows("Partitions", _PARTITIONS, HALF),
        rows("Releases", _RELEASES, HALF).override_by_name("state", coloured()),
        rows("Alerts on the monitor", _OWN_ALERTS, FULL).override_by_name("severity", coloured()),
    ]
    return frame("lavr-pipeline", "LAVR pipeline health", [], panels)
