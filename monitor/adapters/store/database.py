"""One way to talk to ClickHouse, wherever it runs. Every call blocks, and any thread may make it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

import orjson

from monitor.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

Row = dict[str, Any]
Parameters = Mapping[str, Any]

SESSION = {
    "session_timezone": "UTC",
    "date_time_output_format": "iso",
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_validate_utf8": 1,
    "async_insert": 0,
}
_REFUSED_LOGIN = {192, 193, 194, 516}
_VISIBLE_SECONDS = 3


class Database:
    """The project's database. Subclasses supply the connection."""

    name: str
    shared: bool  # whether other processes may write to it

    def client(self) -> Client:
        raise NotImplementedError

    def close(self) -> None:
        """Release what the connection holds."""

    def exists(self, name: str) -> bool:
        """Whether the engine has a database of this name."""
        with _translated():
            return bool(self.client().command(f"EXISTS DATABASE `{name}`", use_database=False))

    def create(self, name: str) -> None:
        """Create a database if it is missing. A user who may not do that can still use one that exists."""
        if not self.exists(name):
            with _translated():
                self.client().command(f"CREATE DATABASE IF NOT EXISTS `{name}`", use_database=False)

    def read(self, sql: str, parameters: Parameters, form: str, *, guarded: bool = False) -> bytes:
        """The result of a query in a ClickHouse format. `guarded` refuses anything but reading tables."""
        with _translated():
            settings = {"readonly": 1} if guarded else None
            return bytes(self.client().raw_query(sql, dict(parameters), settings, form))

    def rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        """Run a query. Bind users' text only as `{name:Type}` parameters. Times come back as RFC 3339 strings."""
        return list(map(orjson.loads, self.read(sql, parameters, "JSONEachRow").splitlines()))

    def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        return next((value for row in self.rows(sql, **parameters) for value in row.values()), None)

    def execute(self, sql: str, parameters: Parameters | None = None, settings: Parameters | None = None) -> None:
        with _translated():
            self.client().command(sql, dict(parameters or {}), settings=dict(settings or {}))

    def send(self, target: str, data: bytes, form: str, settings: Parameters | None = None) -> None:
        """Run `INSERT INTO target` on data in a ClickHouse format."""
        with _translated():
            self.client().raw_insert(target, None, data, dict(settings or {}), form)

    def insert(self, table: str, rows: list[Row]) -> None:
        if rows:
            self.send(table, b"\n".join(map(orjson.dumps, rows)), "JSONEachRow")


def race(name: str, write: Callable[[str], None], decided: Callable[[], bool]) -> None:
    """Compete with other processes to write `name`, and return once one of the writes can be read.

    `write` gets the deduplication token, which lets only one write through. A server that crashes can keep a token
    and lose its data. That token then stops everyone alike, so everyone moves on to the next.
    """
    for attempt in count():
        write(f"{name}:{attempt}")
        if decided():
            return
        time.sleep(_VISIBLE_SECONDS)
        if decided():
            return


@contextmanager
def _translated() -> Iterator[None]:
    from clickhouse_connect.driver.exceptions import Error
    from urllib3.exceptions import HTTPError

    try:
        yield
    except (Error, HTTPError, OSError) as error:
        if getattr(error, "code", None) in _REFUSED_LOGIN:
            raise InputError("ClickHouse refused the user name or password") from None
        raise UnavailableError(f"ClickHouse: {str(error)[:600]}") from None
