"""Prometheus Alertmanager on loopback, routing every alert to a webhook that records it."""

import json
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.processes import HOST, Process, answers, fetch, free_port, require_program

CONFIG = """\
route:
  receiver: sink
  group_by: ["..."]
  group_wait: 0s
  group_interval: 1s
receivers:
  - name: sink
    webhook_configs:
      - url: {url}
        send_resolved: true
"""


class WebhookSink:
    """Inside `with`, answers each POST to `url` with `status` and keeps the accepted JSON bodies in `received`."""

    def __init__(self):
        self.received = []
        self.status = HTTPStatus.OK
        self._address = (HOST, free_port())
        self.url = f"http://{HOST}:{self._address[1]}"

    def __enter__(self):
        sink = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["Content-Length"])), HTTPStatus(sink.status)
                if status < HTTPStatus.MULTIPLE_CHOICES:
                    sink.received.append(json.loads(body))
                self.send_response(status)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(self._address, Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def _with_labels(alerts, labels):
    return [alert for alert in alerts if labels.items() <= alert["labels"].items()]


class Alerts:
    """The alerts of the Alertmanager at `url`."""

    def __init__(self, url):
        self.url = url.rstrip("/")

    def active(self, **labels):
        """The alerts firing now that have these labels."""
        return _with_labels(json.loads(fetch(f"{self.url}/api/v2/alerts")), labels)


class Alertmanager(Process, Alerts):
    def __init__(self, directory):
        address = f"{HOST}:{free_port()}"
        options = ["--config.file=alertmanager.yml", "--storage.path=data", "--cluster.listen-address="]
        program = require_program("prometheus-alertmanager", "alertmanager")
        Process.__init__(self, [program, *options, f"--web.listen-address={address}"], directory)
        Alerts.__init__(self, f"http://{address}")
        self.sink = WebhookSink()
        (self.directory / "alertmanager.yml").write_text(CONFIG.format(url=self.sink.url))

    def __enter__(self):
        self.sink.__enter__()
        return self.start()

    def __exit__(self, *error):
        self.kill()
        self.sink.__exit__(*error)

    def ready(self):
        return answers(f"{self.url}/-/ready")

    def delivered(self, **labels):
        """The alerts with these labels that reached the webhook, in order. `status` is "firing" or "resolved"."""
        return _with_labels([alert for body in self.sink.received for alert in body["alerts"]], labels)
