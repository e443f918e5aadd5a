"""Mend a store in which several seals hold the same commits, as 0.1.0 could leave it. Safe to do twice at once."""

from __future__ import annotations

import logging

from monitor.adapters.store.database import Database, Row

log = logging.getLogger(__name__)

_BLANK_ROWS = {  # every seal has one
    "sealed_minutes": "time = 0 AND records = 0",
    "sealed_hours": "time = 0 AND records = 0",
    "sealed_violations": "time = 0 AND cause = ''",
    "sealed_ranges": "stream = ''",
}
_FORKED = "SELECT '{table}' AS name FROM {table} WHERE {blank} HAVING count() > uniqExact(after)"
_SEALS = """
SELECT after, through, count() AS copies, any(_partition_id) AS partition_id FROM {table} WHERE {blank}
GROUP BY after, through ORDER BY through DESC, after
"""


def remove_overlaps(database: Database) -> None:
    """Leave each commit in one seal of each table."""
    forked = " UNION ALL ".join(_FORKED.format(table=table, blank=blank) for table, blank in _BLANK_ROWS.items())
    for row in database.rows(forked):
        log.warning("removing rows that %s holds twice", row["name"])
        _mend(database, row["name"])


def _mend(database: Database, table: str) -> None:
    seals = database.rows(_SEALS.format(table=table, blank=_BLANK_ROWS[table]))
    if spare := _spare(seals):
        database.execute(
            f"ALTER TABLE {table} DELETE WHERE (after, through) IN {{spare:Array(Tuple(UInt64, UInt64))}}",
            {"spare": spare},
            {"mutations_sync": 1},
        )
    for partition in {seal["partition_id"] for seal in seals if seal["copies"] > 1}:  # no two rows of a seal are alike
        database.execute(f"OPTIMIZE TABLE {table} PARTITION ID '{partition}' FINAL DEDUPLICATE BY * EXCEPT expires")


def _spare(seals: list[Row]) -> list[tuple[int, int]]:
    """Of seals from the last to the first, those that are not needed to get from the last back to the log's start."""
    spare = []
    reached = seals[0]["through"]
    for seal in seals:
        if seal["through"] == reached:
            reached = seal["after"]
        else:
            spare.append((seal["after"], seal["through"]))
    return spare if reached == 0 else []
