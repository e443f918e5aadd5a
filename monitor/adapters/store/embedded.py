"""The ClickHouse engine inside this process.

Only one process can hold a directory. The holder answers read-only queries for the others on a loopback port, which
it names, with a password, in a file that only the directory's owner can read.
"""

from __future__ import annotations

import fcntl
import hmac
import http.client
import os
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from monitor.adapters.store.database import SESSION, Database, Parameters
from monitor.adapters.store.migrations import migrate
from monitor.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

_NAME = "lavr"
_PATIENCE_SECONDS = 15  # for a holder that is starting, or about to leave
_HOLDER = "holder.json"
_ENGINE = {"memory_worker_period_ms": 1000}  # at its default pace, watching memory takes half of the idle CPU


class Busy(InputError):
    """Another process holds the directory."""


class Embedded(Database):
    """Holds a directory until it is closed."""

    name = _NAME
    shared = False

    def __init__(self, directory: Path, patience: float = _PATIENCE_SECONDS) -> None:
        if "?" in str(directory.resolve()):  # the engine would take the rest for its options
            raise InputError(f"the path of an embedded store cannot hold a '?': {directory.resolve()}")
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._directory = directory
        self._lock = _lock(directory, patience)
        self._clients: dict[threading.Thread, Client] = {}  # a connection runs one query at a time
        self._door: ThreadingHTTPServer | None = None

    def client(self) -> Client:
        thread = threading.current_thread()
        if thread not in self._clients:
            import clickhouse_connect

            engine = str(self._directory.resolve() / "clickhouse")
            client = clickhouse_connect.get_client(
                interface="chdb", path=engine, settings=dict(SESSION), chdb_options=_ENGINE
            )
            client.command(f"CREATE DATABASE IF NOT EXISTS {self.name}")
            client.database = self.name
            self._clients[thread] = client
            for ended in [other for other in list(self._clients) if not other.is_alive()]:
                if left := self._clients.pop(ended, None):
                    left.close()
        return self._clients[thread]

    def read(self, sql: str, parameters: Parameters, form: str, *, guarded: bool = False) -> bytes:
        if not guarded:
            return super().read(sql, parameters, form)
        try:
            return super().read(sql, parameters, form, guarded=True)
        finally:
            self._clients.pop(threading.current_thread()).close()  # a connection cannot leave read-only mode

    def admit_readers(self) -> None:
        """Start answering other processes' queries."""
        password = secrets.token_hex(16)
        self._door = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self, password))
        threading.Thread(target=self._door.serve_forever, args=(0.1,), daemon=True).start()
        with open(self._directory / _HOLDER, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(orjson.dumps({"port": self._door.server_port, "password": password}))

    def close(self) -> None:
        if self._door:
            (self._directory / _HOLDER).unlink(missing_ok=True)
            self._door.shutdown()
            self._door.server_close()
        for client in list(self._clients.values()):
            client.close()
        os.close(self._lock)


class Reader(Database):
    """Reads a directory through its holder, or holds it if nobody does."""

    name = _NAME
    shared = False

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._held: Embedded | None = None
        self._taking = threading.Lock()

    def _hold(self) -> Embedded | None:
        """The engine, if this process has it or can take it now."""
        with self._taking:
            if self._held is None:
                try:
                    self._held = Embedded(self._directory, patience=0)
                except Busy:
                    return None
                migrate(self._held)
                self._held.admit_readers()
            return self._held

    def read(self, sql: str, parameters: Parameters, form: str, *, guarded: bool = False) -> bytes:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (held := self._hold()):
            try:
                return self._ask(orjson.dumps([sql, parameters, form, guarded]))
            except (OSError, http.client.HTTPException, orjson.JSONDecodeError) as error:
                if time.monotonic() > deadline:
                    raise UnavailableError(
                        f"the process that holds {self._directory} does not answer: {error}"
                    ) from None
                time.sleep(0.05)
        return held.read(sql, parameters, form, guarded=guarded)

    def close(self) -> None:
        if self._held:
            self._held.close()

    def _ask(self, question: bytes) -> bytes:
        holder = orjson.loads((self._directory / _HOLDER).read_bytes())
        connection = http.client.HTTPConnection("127.0.0.1", holder["port"], timeout=300)
        try:
            connection.request("POST", "/", question, {"Authorization": holder["password"]})
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status != http.HTTPStatus.OK:
            raise UnavailableError(answer.decode(errors="replace"))
        return answer


def _lock(directory: Path, patience: float) -> int:
    descriptor = os.open(directory / "lock", os.O_CREAT | os.O_RDWR, 0o600)
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                raise Busy(f"another lavr process holds {directory}; an embedded store takes one writer") from None
            time.sleep(0.1)
        else:
            (directory / _HOLDER).unlink(missing_ok=True)  # left by a holder that was killed
            return descriptor


def _handler(database: Embedded, password: str) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = _PATIENCE_SECONDS

        def do_POST(self) -> None:
            if not hmac.compare_digest(self.headers.get("Authorization", "").encode(), password.encode()):
                self.send_error(http.HTTPStatus.FORBIDDEN)
                return
            sql, parameters, form, guarded = orjson.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                status, answer = http.HTTPStatus.OK, database.read(sql, parameters, form, guarded=guarded)
            except UnavailableError as error:
                status, answer = http.HTTPStatus.BAD_REQUEST, str(error).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, format: str, *args: object) -> None:
            """Queries are not logged."""

    return Handler
