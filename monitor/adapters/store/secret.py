"""The key that user ids are hashed with, when the configuration gives none."""

from __future__ import annotations

import secrets

from monitor.adapters.store.database import Database, race


def stored_secret(database: Database) -> str:
    """The secret that a worker made, or nothing if none has."""
    table = _table(database)
    return str(database.value(f"SELECT any(value) FROM {table}")) if database.value(f"EXISTS TABLE {table}") else ""


def shared_secret(database: Database) -> str:
    """Made by the first worker, and kept in a database of its own, which the dashboards' user cannot read."""
    table = _table(database)
    database.create(f"{database.name}_private")
    database.execute(
        f"CREATE TABLE IF NOT EXISTS {table} (value String) ENGINE = MergeTree ORDER BY () "
        "SETTINGS non_replicated_deduplication_window = 100, fsync_after_insert = 1"
    )

    def offer(token: str) -> None:
        database.send(table, secrets.token_hex(32).encode(), "LineAsString", {"insert_deduplication_token": token})

    if not stored_secret(database):
        race("secret", offer, lambda: bool(stored_secret(database)))
    return stored_secret(database)


def _table(database: Database) -> str:
    return f"`{database.name}_private`.secret"
