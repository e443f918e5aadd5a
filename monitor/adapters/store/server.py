"""A ClickHouse server, over HTTP or HTTPS."""

from __future__ import annotations

import re
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from monitor.adapters.store.database import SESSION, Database
from monitor.errors import InputError

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

_TIMEOUT_SECONDS = 60
_FORM = "--clickhouse must look like http://[USER@]HOST:8123[/DATABASE], or https://"


class Server(Database):
    """Connects on first use, so it can be made while the server is down."""

    shared = True

    def __init__(self, url: str, password: str | None, ca: Path | None) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port
        except ValueError:
            raise InputError(_FORM) from None
        query = dict(parse_qsl(parts.query))
        self.name = parts.path.strip("/") or query.get("database", "lavr")
        if parts.scheme not in ("http", "https") or not parts.hostname or not re.fullmatch(r"\w+", self.name, re.ASCII):
            raise InputError(_FORM)
        self._options: dict[str, Any] = {
            "interface": parts.scheme,
            "host": parts.hostname,
            "port": port or (8443 if parts.scheme == "https" else 8123),
            "username": unquote(parts.username or "") or query.get("user", "default"),
            "password": password or unquote(parts.password or "") or query.get("password", ""),
            "ca_cert": ca and str(ca),
        }
        self._client: Client | None = None
        self._lock = threading.Lock()

    def client(self) -> Client:
        with self._lock:
            if self._client is None:
                self._client = self._connect()
            return self._client

    def _connect(self) -> Client:
        import clickhouse_connect

        client = clickhouse_connect.get_client(
            **self._options,
            settings=dict(SESSION),
            autogenerate_session_id=False,
            connect_timeout=5,
            send_receive_timeout=_TIMEOUT_SECONDS,
            query_retries=0,
        )
        client.database = self.name  # only now: connecting to a database that is not there yet would fail
        return client
