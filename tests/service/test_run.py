"""`lavr run` against real Kafka."""

import json
import time

import orjson
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from tests.support.processes import answers, wait_for
from tests.support.product import lavr
from tests.support.streams import KOREAN, MINUTE, ask, event, german, in_order, refusal, totals, traffic, write_lines


def catch_up(*options):
    result = lavr("run", *options, "--until-caught-up")
    assert result.returncode == 0, result.stderr
    return result


def scored(worker):
    return worker.metric("lavr_records_total", outcome="scored")


def test_kafka_and_replay_agree_and_a_restart_changes_nothing(kafka, inputs, store, tmp_path):
    events = in_order(traffic("old", range(60), 0.02), traffic("new", range(30, 60), 0.3), [event(1, KOREAN), event(7)])
    kafka.produce(inputs.settings, german(3))
    kafka.produce(inputs.events, events, {"compression.type": "zstd"})
    catch_up(*inputs.options, *store)
    report, alerts = ask("report", *store), ask("alerts", *store)
    assert {(alert["release"], alert["severity"]) for alert in alerts} == {("new", "warn"), ("new", "page")}
    catch_up(*inputs.options, *store, "--group", "another")
    assert (ask("report", *store), ask("alerts", *store)) == (report, alerts)

    files = write_lines(tmp_path / "events", events), "--settings", write_lines(tmp_path / "settings", german(3))
    assert "--mix" in refusal("replay", *files, *store)
    replayed = "--data", tmp_path / "replayed"
    assert ask("replay", *files, *replayed)["records"] == report["records"]
    assert totals(ask("report", *replayed)) == totals(report)
    assert "--mix" in refusal("run", *inputs.options, *replayed)


def test_a_live_worker_follows_settings_alerts_can_be_read_and_stops_cleanly(kafka, inputs, store, start_worker):
    worker = start_worker(*inputs.options, *store)
    kafka.produce(inputs.settings, german(1))
    kafka.produce(inputs.events, [event(0, ts=None)])
    wait_for(lambda: scored(worker) == 1)
    kafka.produce(inputs.settings, [("u0", None)])
    kafka.produce(inputs.events, [event(0, ts=None), b"secret transcript"])
    start = (time.time_ns() // 1_000_000 // MINUTE - 40) * MINUTE
    canary = in_order(traffic("old", range(40), 0.02, start=start), traffic("new", range(20, 40), 0.3, start=start))
    kafka.produce(inputs.events, canary, partition=0)  # the other partitions fall idle
    wait_for(lambda: any(alert["severity"] == "page" for alert in ask("alerts", *store)), 90, interval=2)
    assert ask("report", *store)["records"] == {"scored": 2401, "unscored": 1, "skipped": 0, "rejected": 1}
    assert "holds" in refusal("migrate", *store)
    assert worker.get("/healthz")
    assert worker.stop() == 0
    assert all(json.loads(line)["message"] for line in worker.log.splitlines())
    assert "secret transcript" not in worker.log


def test_aborted_transactions_and_retries_across_a_restart_are_not_counted(kafka, inputs, store):
    def transaction(ids, end):
        producer.begin_transaction()
        for n in ids:
            producer.produce(inputs.events, orjson.dumps(event(n, event_id=n, languages=["de"])), partition=0)
        producer.flush()
        end()

    producer = kafka.producer({"transactional.id": inputs.events})
    producer.init_transactions()
    transaction([1, 2], producer.commit_transaction)
    transaction([3, 4, 5], producer.abort_transaction)
    transaction([6], producer.commit_transaction)
    transaction([7], producer.abort_transaction)
    catch_up(*inputs.options, *store)
    kafka.produce(inputs.events, [event(n, event_id=n, languages=["de"]) for n in (2, 3)], partition=0)
    catch_up(*inputs.options, *store)
    assert ask("report", *store)["records"] == {"scored": 4, "unscored": 0, "skipped": 1, "rejected": 0}


def test_offsets_lost_to_retention_are_recorded(kafka, inputs, store):
    events = traffic("r1", range(1), 0, each=10)
    kafka.produce(inputs.events, events, partition=0)
    catch_up(*inputs.options, *store)
    kafka.produce(inputs.events, events, partition=0)
    admin = AdminClient(kafka.client_config())
    [deletion] = admin.delete_records([TopicPartition(inputs.events, 0, 17)]).values()
    deletion.result()
    assert "deleted 7 offsets" in catch_up(*inputs.options, *store).stderr
    query = "SELECT sum(lost) AS lost, (SELECT sum(records) FROM hour_counts) AS records FROM ranges"
    assert ask("sql", query, *store) == [{"lost": 7, "records": 13}]


def test_added_partitions_and_a_recreated_topic_are_followed(kafka, inputs, store, start_worker):
    events = traffic("r1", range(1), 0, each=10)
    worker = start_worker(*inputs.options, *store)
    kafka.produce(inputs.events, events, partition=0)
    kafka.grow_topic(inputs.events, 4)
    kafka.produce(inputs.events, events, partition=3)
    wait_for(lambda: scored(worker) == 20, 60)
    kafka.delete_topic(inputs.events)
    kafka.create_topic(inputs.events)
    kafka.produce(inputs.events, events * 3)
    wait_for(lambda: scored(worker) == 50, 60)
    assert "was deleted" in worker.log


def test_a_second_embedded_worker_in_the_group_stops_and_the_first_goes_on(
    kafka, inputs, store, start_worker, tmp_path
):
    first = start_worker(*inputs.options, *store)
    assert "serves one worker" in refusal("run", *inputs.options, "--data", tmp_path / "second")
    kafka.produce(inputs.events, traffic("r1", range(1), 0))
    wait_for(lambda: scored(first) == 40, 60)


def test_a_mistyped_topic_is_refused_and_not_created(kafka, inputs, store):
    assert "no topic 'asr.evnts'" in refusal("run", *inputs.options, *store, "--events-topic", "asr.evnts")
    kafka.produce(inputs.events, [event(1)])
    assert "no topic 'user.setings'" in refusal("run", *inputs.options, *store, "--settings-topic", "user.setings")
    assert not {"asr.evnts", "user.setings"} & set(AdminClient(kafka.client_config()).list_topics().topics)
    kafka.produce(inputs.settings, german(2))
    catch_up(*inputs.options, *store)
    assert ask("report", *store)["records"]["scored"] == 1


def test_a_worker_waits_for_the_store_inside_its_group(kafka, inputs, own_clickhouse, start_worker):
    own_clickhouse.kill()
    url = own_clickhouse.database_url()
    worker = start_worker(*inputs.options, "--clickhouse", url, "--kafka-session-seconds", 2, wait=False)
    wait_for(lambda: "paused" in worker.log, 60)
    own_clickhouse.start()
    worker.wait_ready()
    own_clickhouse.kill()
    kafka.produce(inputs.events, traffic("r1", range(1), 0))
    wait_for(lambda: not worker.ready())
    time.sleep(4)
    admin, group = AdminClient(kafka.client_config()), inputs.options[-1]
    assert len(admin.describe_consumer_groups([group])[group].result().members) == 1
    own_clickhouse.start()
    wait_for(lambda: scored(worker) == 40 and worker.ready(), 60)


def test_hints_are_served_and_published_only_when_asked_for(kafka, inputs, store, start_worker):
    def published():
        return {m.key(): m.value() and json.loads(m.value())["languages"] for m in kafka.consume(topic)}

    topic = kafka.create_topic()
    kafka.produce(inputs.settings, german(2))
    worker = start_worker(*inputs.options, *store, "--serve-hints", "--hints-topic", topic)
    assert "German" in json.loads(worker.get("/api/hints/u1"))["prompt"]
    wait_for(lambda: published() == {b"u0": ["de"], b"u1": ["de"]}, interval=0.5)
    kafka.produce(inputs.settings, [("u0", None), {"user_id": "u1", "languages": "ko,en"}])
    wait_for(lambda: published() == {b"u0": None, b"u1": ["ko", "en"]}, interval=0.5)
    assert worker.stop() == 0
    assert not answers(f"{start_worker(*inputs.options, *store).url}/api/hints/u1")
