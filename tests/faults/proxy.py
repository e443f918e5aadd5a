"""Stands between one worker and ClickHouse, so that a test can act at each step of a commit."""

import contextlib
import http.client
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.processes import HOST

STEPS = ("before the insert", "after the insert", "before the read-back", "after the read-back")
_GUARD = b"WHERE seq = (SELECT max(seq) + 1 FROM commits)"


class LoseReply(Exception):
    """Raised by an action: the worker gets no answer."""


class Proxy(ThreadingHTTPServer):
    """`deduplicate=False` strips the token and the guard from commits, which must make the suite fail."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, port, deduplicate=True, tls=None):
        super().__init__((HOST, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.upstream, self.deduplicate = port, deduplicate
        self.url = f"http://{HOST}:{self.server_port}"
        self.inserted = False
        self._armed = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def arm(self, step, action):
        """Run `action` the next time that the worker reaches `step`. Returns an event that is set after it."""
        done = threading.Event()
        self._armed = {step: (action, done)}
        return done

    def reach(self, step):
        if armed := self._armed.pop(step, None):
            action, done = armed
            try:
                action()
            finally:
                done.set()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Broken connections are the point."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(urlsplit(self.path).query))
        sql, _, data = body.partition(b"FORMAT ArrowStream")
        commit = b"counts.records" in data  # not a heartbeat: only counts can be lost or doubled
        read_back = proxy.inserted and b"FROM commits WHERE seq >=" in sql
        if data and not proxy.deduplicate:
            query["insert_deduplication_token"] = uuid.uuid4().hex
            body = body.replace(_GUARD, b"", 1)
        before, after = STEPS[:2] if commit else STEPS[2:] if read_back else (None, None)
        try:
            proxy.reach(before)
            status, headers, answer = self._forward(f"/?{urlencode(query)}", body)
            proxy.inserted = commit or (proxy.inserted and not read_back)
            proxy.reach(after)
        except LoseReply:
            self.close_connection = True
            return
        self.send_response(status)
        for name, value in headers:
            if name.lower().startswith(("x-clickhouse", "content-encoding")):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def _forward(self, path, body):
        headers = {name: value for name, value in self.headers.items() if name.lower() != "content-length"}
        with contextlib.closing(http.client.HTTPConnection(HOST, self.server.upstream, timeout=60)) as upstream:
            upstream.request("POST", path, body, headers)
            response = upstream.getresponse()
            return response.status, response.getheaders(), response.read()

    def log_message(self, *_):
        pass
