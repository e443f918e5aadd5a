"""Where the store is, and opening it to write or to read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from monitor.adapters.store.database import Database
from monitor.adapters.store.embedded import Embedded, Reader
from monitor.adapters.store.migrations import VERSION, migrate, stored_version
from monitor.adapters.store.server import Server
from monitor.errors import InputError


@dataclass(frozen=True)
class Location:
    """A server's URL or, without one, the directory of an embedded store."""

    directory: Path
    url: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    ca: Path | None = None

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """An embedded store is held and migrated. A server may be down, so the caller migrates when it answers."""
        if self.url:
            yield Server(self.url, self.password, self.ca)
            return
        with closing(Embedded(self.directory)) as database:
            migrate(database)
            database.admit_readers()
            yield database

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Works beside a running monitor. A store that is not there is an error, never an empty result."""
        if not self.url and not self.directory.is_dir():
            raise InputError(f"there is no store at {self.directory}; `lavr run` or `lavr replay` makes one")
        with closing(Server(self.url, self.password, self.ca) if self.url else Reader(self.directory)) as database:
            if (version := stored_version(database)) < VERSION:
                raise InputError(
                    f"database {database.name} has schema version {version} of {VERSION}; run `lavr migrate`"
                )
            yield database
