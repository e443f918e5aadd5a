"""The monitor's alerts on itself, and its heartbeat."""

import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from monitor.adapters.store import sight
from monitor.alerting.health import Health
from tests.oncall.conftest import Inputs
from tests.oncall.rollout import Rollout
from tests.support.processes import HOST, wait_for
from tests.support.product import lavr
from tests.support.streams import DAY, HOUR, START, event, traffic, write_lines

PATIENCE = 120


@pytest.fixture
def switch():
    """A dead man's switch that keeps the paths it was sent in `beats`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.beats.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer((HOST, 0), Handler) as server:
        server.beats, server.url = [], f"http://{HOST}:{server.server_port}/ping/s3cr3t"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_without_the_broker_it_pages_and_the_heartbeat_stops(own_kafka, chat, switch, health, start_worker):
    inputs = Inputs(own_kafka)
    inputs.produce(traffic("stable", range(-10, 0), 0, start=Rollout().start, each=1))
    options = ["--notify", chat.apprise, "--heartbeat-url", switch.url, *health(stopped_minutes=0.1)]
    worker = start_worker(*inputs.options, *options)
    wait_for(lambda: switch.beats, PATIENCE)
    assert chat.received == []  # the topic is silent, but its traffic is thin

    own_kafka.kill()
    wait_for(lambda: chat.received, PATIENCE)
    beats = len(switch.beats)
    failures = worker.metric("lavr_failures_total", task="heartbeat")
    wait_for(lambda: worker.metric("lavr_failures_total", task="heartbeat") > failures, PATIENCE)
    assert [message["title"] for message in chat.received] == ["[page] lavr-monitor: events stopped"]
    assert len(switch.beats) == beats
    assert "s3cr3t" not in worker.log + worker.get("/metrics")


def test_stopped_events_rejections_and_bounds_are_told(inputs, chat, health, start_worker):
    rollout = Rollout()
    too_long = [event(1, ts=rollout.start - 600_000, release="r" * 300, languages=["de"])]
    inputs.produce([*rollout.stable(range(-30, -6)), *too_long, *[b"not json"] * 300])
    start_worker(*inputs.options, "--notify", chat.apprise, *health(stopped_minutes=0.1, stopped_records=5))
    wait_for(lambda: len(chat.received) >= 3, PATIENCE)
    assert {message["title"] for message in chat.received} == {
        "[page] lavr-monitor: events stopped",
        "[warn] lavr-monitor: rejected records",
        "[warn] lavr-monitor: limit reached",
    }


def test_records_lost_to_retention_page_once(kafka, chat, tmp_path):
    inputs, rollout = Inputs(kafka), Rollout()
    options = ["run", *inputs.options, "--data", tmp_path / "data", "--until-caught-up", "--notify", chat.apprise]
    inputs.produce(rollout.stable([-3]))
    assert lavr(*options).returncode == 0
    inputs.produce(rollout.stable([-2]))
    admin = AdminClient(kafka.client_config())
    for deletion in admin.delete_records([TopicPartition(inputs.events, 0, 140)]).values():
        deletion.result()
    for _ in range(2):
        assert lavr(*options).returncode == 0
    [message] = chat.received
    assert message["title"] == "[page] lavr-monitor: offsets lost"
    assert "40 offsets" in message["message"]


def test_the_night_is_no_outage_but_a_silent_morning_is(database, clickhouse_url, tmp_path):
    office_hours = [minute for minute in range(3 * 1440) if 9 <= minute // 60 % 24 < 17]
    events = write_lines(tmp_path / "events.jsonl", traffic("r1", office_hours, 0, each=10))
    assert lavr("replay", events, "--clickhouse", clickhouse_url).returncode == 0

    def expected(hours):
        now = int(START + 2 * DAY + hours * HOUR) // 1000
        return sight.silence(database, now).expected(now)

    assert expected(17.5) == expected(24 + 8.9) == 0
    assert expected(24 + 9.2) >= Health().stopped_records


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not on PATH")
def test_the_prometheus_rules():
    tests = Path(__file__).parents[2] / "deploy" / "prometheus-rules.test.yml"
    result = subprocess.run(["promtool", "test", "rules", tests], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
