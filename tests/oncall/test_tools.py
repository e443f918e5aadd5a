"""`lavr doctor` and `lavr offenders`."""

import json

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from tests.oncall.conftest import Inputs
from tests.oncall.rollout import Rollout
from tests.support.processes import HOST, free_port, wait_for
from tests.support.product import lavr
from tests.support.streams import KOREAN, ask, event, german, refusal


def doctor(*args):
    result = lavr("doctor", *args, "--json")
    assert "hunter2" not in result.stdout + result.stderr
    return result.returncode, {found["check"].split()[0]: found for found in json.loads(result.stdout)}


def test_the_doctor_says_what_parses_and_joins_and_creates_nothing(
    inputs, clickhouse, clickhouse_url, alertmanager, chat
):
    kafka, now = inputs.kafka, Rollout().start
    kafka.produce(inputs.settings, german(60))
    inputs.produce([*(event(user, ts=now) for user in range(80)), *[{"user_id": "u1", "transcript": "Hallo"}] * 20])
    admin = AdminClient(kafka.client_config())

    def made():
        groups = {group.group_id for group in admin.list_consumer_groups().result().valid}
        return set(admin.list_topics().topics), groups, clickhouse.query("SHOW DATABASES")

    before = made()
    receivers = ["--alertmanager", alertmanager.url, "--notify", chat.apprise, "--alerts-topic", inputs.alerts]
    code, found = doctor(*inputs.topics, "--clickhouse", clickhouse_url, *receivers, "--test-alert")

    assert code == 0
    assert found["parse"]["detail"].startswith("80.0% of 100 ")
    assert "[event_fields]" in found["parse"]["detail"]
    assert found["join"]["detail"].startswith("75.0% of 80 ")
    assert {name for name in found if found[name]["status"] != "ok"} == {"parse", "join", "store"}
    assert made() == before
    assert len(chat.received) == 1
    wait_for(lambda: alertmanager.delivered(kind="test"))


def test_the_doctor_reports_every_fault_at_once(kafka, tmp_path):
    nobody = f"{HOST}:{free_port()}"
    down = ["--clickhouse", f"http://me:hunter2@{nobody}", "--alertmanager", f"http://me:hunter2@{nobody}"]
    code, found = doctor("--kafka", nobody, *down)
    assert code == 1
    assert {name for name in found if found[name]["status"] == "fail"} == {"broker", "store", "alertmanager"}

    code, found = doctor("--kafka", kafka.address, "--events-topic", "mistyped", "--data", tmp_path / "data")
    assert (code, found["events"]["status"], found["receivers"]["status"]) == (1, "fail", "warn")
    assert not (tmp_path / "data").exists()


def test_offenders_are_fetched_until_kafka_no_longer_has_them(kafka, tmp_path):
    inputs, rollout = Inputs(kafka), Rollout()
    hostile = event(0, f"{KOREAN}\x1b[2J\x9b\n", rollout.start - 60_000, rollout.canary, languages=["de"])
    records = [*rollout.faulty(), hostile]
    inputs.produce(records)
    store = ["--data", tmp_path / "data"]
    assert lavr("run", *inputs.options, *store, "--until-caught-up").returncode == 0
    page = next(alert for alert in ask("alerts", *store) if alert["severity"] == "page")
    command = ["offenders", "--kafka", kafka.address, *store, "--alert", page["id"], "--limit", 3]

    rows = ask(*command)
    assert [json.loads(row["record"]) for row in rows] == [records[row["offset"]] for row in rows]
    assert [(row["release"], row["text"][:5]) for row in rows] == [(rollout.canary, KOREAN)] * 3
    assert r"\x1b[2J\x9b\n" in lavr(*command, "--script", "Common").stdout
    assert "no alert" in refusal(*command, "--alert", "nope")

    admin = AdminClient(kafka.client_config())
    for deletion in admin.delete_records([TopicPartition(inputs.events, 0, rows[0]["offset"])]).values():
        deletion.result()
    assert [row["gone"] for row in ask(*command)] == [None, *["deleted by Kafka's retention"] * 2]

    kafka.delete_topic(inputs.events)
    kafka.create_topic(inputs.events)
    inputs.produce(records)
    assert all("re-created" in row["gone"] and row["text"] is None for row in ask(*command))
