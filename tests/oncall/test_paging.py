"""From events in Kafka to a page, with a real Alertmanager."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.oncall.rollout import AWKWARD, Rollout
from tests.support.processes import wait_for
from tests.support.product import lavr
from tests.support.streams import ask

PATIENCE = 120


@pytest.fixture
def impatient(own_alertmanager):
    """An Alertmanager whose resolve timeout is far shorter than the time between two sendings."""
    path = own_alertmanager.directory / "alertmanager.yml"
    usual = path.read_text()
    own_alertmanager.kill()
    path.write_text(f"global:\n  resolve_timeout: 2s\n{usual}")
    yield own_alertmanager.start()
    own_alertmanager.kill()
    path.write_text(usual)


def statuses(alertmanager, release):
    return [alert["status"] for alert in alertmanager.delivered(release=release, severity="page")]


def sent_again(alertmanager, release):
    """Wait until Alertmanager has had the page anew."""

    def updated():
        [alert] = alertmanager.active(release=release, severity="page")
        return alert["updatedAt"]

    before = updated()
    wait_for(lambda: updated() != before, PATIENCE)


def test_a_page_outlives_its_leader_and_the_store_and_resolves_after_a_rollback(
    inputs, own_clickhouse, impatient, chat, start_worker
):
    alertmanager, rollout = impatient, Rollout()
    release = rollout.canary
    options = [*inputs.options, "--clickhouse", own_clickhouse.database_url(), "--alertmanager", alertmanager.url]
    workers = [start_worker(*options, "--notify-pages", chat.apprise) for _ in range(2)]
    wait_for(lambda: [worker.metric("lavr_partitions") for worker in workers] == [1, 1])
    inputs.produce(rollout.faulty())

    wait_for(lambda: statuses(alertmanager, release) and chat.received, PATIENCE)
    [alert] = alertmanager.active(release=release, severity="page")
    assert alert["labels"] == {
        "alertname": "LavrRegression",
        "kind": "regression",
        "language": "de",
        "release": release,
        "severity": "page",
    }

    sent_again(alertmanager, release)
    max(workers, key=lambda worker: worker.metric("lavr_leader")).kill()
    sent_again(alertmanager, release)
    own_clickhouse.kill()
    sent_again(alertmanager, release)
    own_clickhouse.start()
    assert statuses(alertmanager, release) == ["firing"]

    inputs.produce(rollout.rolled_back())
    wait_for(lambda: statuses(alertmanager, release)[-1] == "resolved" and len(chat.received) > 1, PATIENCE)
    assert statuses(alertmanager, release) == ["firing", "resolved"]
    assert [message["title"].split()[0] for message in chat.received] == ["[page]", "[resolved]"]
    wait_for(lambda: not alertmanager.active(release=release))


def test_a_run_to_the_end_fails_while_a_receiver_is_down_and_the_next_delivers_once(
    inputs, alertmanager, chat, health, tmp_path
):
    rollout = Rollout(AWKWARD)
    inputs.produce(rollout.faulty())
    options = ["run", *inputs.options, "--data", tmp_path / "data", "--until-caught-up", "--log-level", "debug"]
    options += ["--notify", chat.apprise, "--public-url", "https://lavr.example/", *health(delivery_minutes=0.05)]
    variables = {"LAVR_ALERTMANAGER": f"{alertmanager.url},{chat.url.replace('//', '//am:hunter2@')}/s3cr3t"}

    chat.status = 503
    failed = lavr(*options, env=variables)
    assert failed.returncode == 2
    assert "undelivered" in failed.stderr.splitlines()[-1]
    assert "hunter2" not in failed.stderr
    assert "s3cr3t" not in failed.stderr
    [alert] = alertmanager.active(release=AWKWARD)  # the page, and not its warning as well
    assert alert["labels"]["severity"] == "page"
    assert "\n" not in alert["annotations"]["summary"]
    assert parse_qs(urlsplit(alert["annotations"]["dashboard_url"]).query) == {"release": [AWKWARD], "language": ["de"]}

    chat.status = 200
    for _ in range(2):
        assert lavr(*options).returncode == 0
    [message] = chat.received
    assert "@channel" not in message["title"]
    assert "<!channel>" not in message["title"]
    for expected in ('baseline "stable"', "95% interval", "Affected users", "Hangul", "U+", "Since 20", "Runbook"):
        assert expected in message["message"]
    [record] = [json.loads(record.value()) for record in inputs.kafka.consume(inputs.alerts)]
    assert (record["status"], record["release"], record["severity"]) == ("firing", AWKWARD, "page")
    assert 0.25 < record["figures"]["rates"]["violations"] / record["figures"]["rates"]["utterances"] < 0.35


def test_a_backlog_pages_only_for_what_is_still_going_on(inputs, chat, tmp_path):
    over, abandoned = Rollout(), Rollout()
    inputs.produce([*over.faulty(shift=-200), *over.rolled_back(shift=-200), *abandoned.faulty(shift=-30)])
    store = ["--data", tmp_path / "data"]

    assert lavr("run", *inputs.options, *store, "--until-caught-up", "--notify", chat.apprise).returncode == 0

    pages = [alert for alert in ask("alerts", *store) if alert["severity"] == "page"]
    assert {page["release"]: page["resolved_at"] is None for page in pages} == {
        over.canary: False,
        abandoned.canary: True,
    }
    assert chat.received == []


def test_a_run_to_the_end_that_is_stopped_with_a_page_undelivered_does_not_exit_0(inputs, chat, start_worker):
    inputs.produce(Rollout().faulty())
    chat.status = 503
    worker = start_worker(*inputs.options, "--until-caught-up", "--notify", chat.apprise, wait=False)
    wait_for(lambda: "told topic" in worker.log, PATIENCE)  # which the other receiver's failure did not hold up
    assert worker.stop() == 2
    assert "stopped before" in worker.log.splitlines()[-1]
