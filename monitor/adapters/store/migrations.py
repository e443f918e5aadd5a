"""The schema's versions. Each is a numbered folder of SQL in schemas/, whose statements are safe to run twice."""

from __future__ import annotations

from pathlib import Path

from monitor.adapters.store.database import Database
from monitor.adapters.store.overlaps import remove_overlaps
from monitor.errors import InputError

_PACKAGE = Path(__file__).parents[2]
_SCHEMAS = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent / "schemas"  # wheel, checkout
MIGRATIONS = {int(folder.name[:4]): folder for folder in sorted(_SCHEMAS.glob("[0-9][0-9][0-9][0-9]_*"))}
VERSION = max(MIGRATIONS)

_VERSIONS = """
CREATE TABLE IF NOT EXISTS schema_versions (version UInt32, applied_at DateTime('UTC') DEFAULT now())
ENGINE = ReplacingMergeTree ORDER BY version
"""


def stored_version(database: Database) -> int:
    """The store's version, 0 if it is empty. A store newer than this program is refused."""
    if (database.shared and not database.exists(database.name)) or not database.value("EXISTS TABLE schema_versions"):
        return 0
    version: int = database.value("SELECT max(version) FROM schema_versions")
    if version > VERSION:
        raise InputError(f"the store has schema version {version}, newer than this program's {VERSION}; upgrade lavr")
    return version


def migrate(database: Database) -> list[int]:
    """Bring the store up to date, and return the versions applied. Several processes may do so at once."""
    missing = list(range(stored_version(database) + 1, VERSION + 1))
    if missing:
        database.create(database.name)
        database.execute(_VERSIONS)
    for version in missing:
        for file in sorted(MIGRATIONS[version].glob("*.sql")):
            for statement in filter(str.strip, file.read_text(encoding="utf-8").split(";\n")):
                database.execute(statement)
        database.insert("schema_versions", [{"version": version}])
    remove_overlaps(database)
    return missing
