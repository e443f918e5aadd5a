"""The figures of the overview: every language and release, the alerts, and what became of the records."""

from __future__ import annotations

from dataclasses import dataclass

from monitor.adapters.store import report
from monitor.adapters.store.database import Database, Row
from monitor.adapters.store.report import WINDOW, Window

_MOST_ALERTS = 200

# An alert that went from warn to page has a row for each. While both fire, or where they ended together, one is enough.
_ALERTS = f"""
SELECT kind, severity, release, language, fired_at, resolved_at, since, last_evidence, rule, baseline, comparison,
    script, summary
FROM alerts
WHERE ({{release:String}} = '' OR release = {{release:String}})
    AND ({{language:String}} = '' OR ifNull(language, {{language:String}}) = {{language:String}})
ORDER BY resolved_at DESC NULLS FIRST, severity = 'page' DESC, fired_at DESC
LIMIT 1 BY kind, release, language, resolved_at LIMIT {_MOST_ALERTS}"""


@dataclass(frozen=True)
class Overview:
    rates: list[Row]  # of lavr_between
    states: list[Row]
    alerts: list[Row]
    coverage: list[Row]


def overview(database: Database, window: Window) -> Overview:
    rates = window.rows(database, f"SELECT * FROM lavr_between({WINDOW}) ORDER BY rule, language, release")
    query = "SELECT * FROM states WHERE last_seen >= toDateTime({since:UInt32}) OR release IN {named:Array(String)}"
    states = database.rows(query, since=window.since, named=list({row["release"] for row in rates}))
    return Overview(rates, states, alerts(database), report.coverage(database, window))


def alerts(database: Database, release: str = "", language: str = "") -> list[Row]:
    """Firing alerts, then resolved ones from the newest. An alert that spans languages belongs to each."""
    return database.rows(_ALERTS, release=release, language=language)
