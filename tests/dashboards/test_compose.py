"""The compose stack, as far as it can be tried without a container engine."""

import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from monitor.demo.traffic import CANARY
from tests.support.processes import MissingServiceError, Process, fetch, require_program, wait_for
from tests.support.product import LAVR, Worker, lavr
from tests.support.topics import unique

ROOT = Path(__file__).parents[2]
SETTINGS = ROOT / "deploy/compose"


def program(*command):
    try:
        path = require_program(command[0])
    except MissingServiceError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    done = subprocess.run([path, *command[1:]], capture_output=True, text=True, cwd=ROOT, env={"PATH": os.defpath})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def services():
    return json.loads(program("docker-compose", "--profile", "demo", "config", "--format", "json"))["services"]


def test_the_stack_is_pinned_watched_and_local(services):
    for name, service in services.items():
        assert "build" in service or any(character.isdigit() for character in service["image"].partition(":")[2]), name
        assert "healthcheck" in service or "restart" not in service, name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert all(Path(m["source"]).exists() for m in service.get("volumes", []) if m["type"] == "bind"), name
    assert "ports" not in services["clickhouse"]  # the only service with a password


def test_prometheus_and_alertmanager_accept_their_settings(tmp_path):
    for path in (
        SETTINGS / "prometheus.yml",
        ROOT / "deploy/prometheus-rules.yml",
    ):  # side by side, as they are mounted
        (tmp_path / path.name).write_bytes(path.read_bytes())
    assert "rules found" in program("promtool", "check", "config", tmp_path / "prometheus.yml")
    [job] = yaml.safe_load((SETTINGS / "prometheus.yml").read_text())["scrape_configs"]
    assert f'job="{job["job_name"]}"' in (tmp_path / "prometheus-rules.yml").read_text()
    routes = ("amtool", "config", "routes", "test", "--config.file", SETTINGS / "alertmanager.yml")
    assert [program(*routes, f"severity={severity}").strip() for severity in ("page", "warn")] == ["pages", "warnings"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM lavr_private.secret",
        "INSERT INTO schema_versions (version) VALUES (9)",
        "DROP VIEW states",
        "SELECT 1 SETTINGS readonly = 0",
    ],
)
def test_grafana_may_only_read_the_views_database(demo, sql):
    with pytest.raises(RuntimeError, match=r"ACCESS_DENIED|READONLY"):
        demo.ask(sql)


def test_grafana_may_set_its_timeout(demo):
    assert demo.ask("SELECT count() AS n FROM releases SETTINGS max_execution_time = 60") == [{"n": 3}]


def test_only_users_with_a_password_can_connect_from_another_container(demo):
    users = demo.server.query("SELECT name FROM system.users WHERE has(host_ip, '::/0') ORDER BY name")
    assert users == [{"name": "grafana"}, {"name": "monitor"}]


def test_the_monitor_and_the_demo_run_with_the_files_settings(
    services, stack_clickhouse, kafka, alertmanager, tmp_path
):
    """Only addresses, topics and the group are replaced, with those of the test's own services."""
    users, monitor = services["clickhouse"]["environment"], services["monitor"]
    assert services["grafana"]["environment"]["GRAFANA_PASSWORD"] == users["GRAFANA_PASSWORD"]
    events, settings = kafka.create_inputs(partitions=4)
    topics = {"LAVR_EVENTS_TOPIC": events, "LAVR_SETTINGS_TOPIC": settings}
    with stack_clickhouse(users["MONITOR_PASSWORD"], users["GRAFANA_PASSWORD"]) as clickhouse:
        addresses = {
            "kafka:9092": kafka.address,
            "clickhouse:8123": urlsplit(clickhouse.url).netloc,
            "alertmanager:9093": urlsplit(alertmanager.url).netloc,
        }

        def local(value):
            return next((value.replace(old, new) for old, new in addresses.items() if old in value), value)

        environment = {name: local(value) for name, value in monitor["environment"].items() if value} | topics
        command, *arguments = monitor["command"]
        worker = Worker(tmp_path, *arguments, command=command, env=environment | {"LAVR_GROUP": unique("group")})
        feed = Process([LAVR, *map(local, services["demo"]["command"])], tmp_path, os.environ | topics)
        with worker, feed:
            _, _, flag, probe = monitor["healthcheck"]["test"]
            program(str(LAVR.with_name("python")), flag, probe.replace("http://127.0.0.1:8686", worker.url))
            [alert] = wait_for(lambda: alertmanager.active(release=CANARY, severity="page"), 180, interval=1)
            link = alert["generatorURL"]
            assert link.startswith(environment["LAVR_PUBLIC_URL"] + "/release?")
            assert "Arabic script" in fetch(link.replace(environment["LAVR_PUBLIC_URL"], worker.url))
            report = json.loads(lavr("report", "--json", "--by", "platform", env=environment).stdout)
        assert {row["platform"] for row in report["rows"]} == {"android", "ios", "speaker"}
        assert {row["reason"] for row in report["reasons"]} == {"empty"}
        assert clickhouse.as_grafana.query("SELECT count() AS n FROM releases", "lavr") == [{"n": 3}]
