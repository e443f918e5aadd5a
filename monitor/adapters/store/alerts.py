"""Alerts and standings, read and written."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, fields

import msgspec

from monitor.adapters.store.database import Database
from monitor.alerting.episodes import TIMES, Episode
from monitor.detection.standings import Standing

_EPISODE = ", ".join(f"toUInt32(a.{f.name}) AS {f.name}" if f.name in TIMES else f.name for f in fields(Episode))
_STANDING = ("release", "role", "baseline", "comparison", "status", "evidence", "trusted")


def episodes(database: Database, since: int = 0) -> list[Episode]:
    """The alerts that were firing at or after an epoch second, in the order of firing."""
    rows = database.rows(
        f"SELECT {_EPISODE} FROM alerts AS a WHERE a.resolved_at IS NULL OR toUInt32(a.resolved_at) >= {{since:Int64}} "
        "ORDER BY a.fired_at, severity DESC, release, language, kind",
        since=since,
    )
    return [Episode(**row) for row in rows]


def save_episodes(database: Database, changed: Iterable[Episode]) -> None:
    database.insert("alert_versions", [asdict(episode) | {"id": episode.id} for episode in changed])


def standings(database: Database, release: str) -> list[Standing]:
    """A release's standings under the rule that it was last seen with."""
    rows = database.rows(
        "SELECT whole FROM standing_versions FINAL WHERE release = {release:String} AND rule = "
        "(SELECT argMax(rule, (last_seen, updated_at)) FROM standings WHERE release = {release:String})",
        release=release,
    )
    return [msgspec.json.decode(row["whole"], type=Standing) for row in rows]


def save_standings(database: Database, by_rule: Iterable[tuple[str, Standing]]) -> None:
    rows = [
        {name: getattr(standing, name) for name in _STANDING}
        | {"rule": rule, "language": standing.language or "", "last_seen": standing.last_seen * 60}
        | {"whole": msgspec.json.encode(standing).decode()}
        for rule, standing in by_rule
    ]
    database.insert("standing_versions", rows)
