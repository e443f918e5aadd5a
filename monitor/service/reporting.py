"""Put the report together, as `lavr report --json` prints it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from monitor.adapters.store import report
from monitor.adapters.store.database import Database, Row
from monitor.counting.habits import likely_language
from monitor.counting.outcomes import OUTCOMES


def build_report(database: Database, since: int | None, until: int | None, by: Sequence[str] = ()) -> dict[str, Any]:
    window = report.Window.of(database, since, until)
    coverage = report.coverage(database, window)
    records = dict.fromkeys(OUTCOMES, 0)
    for row in coverage:
        records[row["outcome"]] += row["records"]
    return {
        "records": records,
        "rows": report.splits(database, window, by) if by else report.changes(database, window),
        "reasons": [row for row in coverage if row["reason"]],
        "causes": report.causes(database, window),
        "signals": report.signals(database, window),
        "unset_languages": _unset_languages(database),
    }


def _unset_languages(database: Database) -> list[Row]:
    """The languages that users seem to speak but have not set."""
    users: Counter[tuple[str, str, str | None]] = Counter()
    for habit in report.habits(database):
        users[habit["language"], habit["script"], likely_language(habit["found"])] += habit["users"]
    return [
        {"language": language, "script": script, "seems_to_speak": guess, "users": count}
        for (language, script, guess), count in users.most_common()
    ]
