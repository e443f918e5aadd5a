"""The promises of the test services that other tests lean on."""

import json
import subprocess
import sys

import psutil
import pytest
from confluent_kafka.admin import AdminClient

from tests.support.clickhouse import Databases
from tests.support.processes import fetch, guarded, wait_for
from tests.support.topics import unique

PARENT = """
import sys, time
from tests.support.processes import Process
child = Process(["sleep", "600"], sys.argv[1]).start()
child.freeze()
print(child.pid, flush=True)
time.sleep(600)
"""


def test_a_frozen_child_ends_when_its_parent_is_killed(tmp_path, pytestconfig):
    command = [sys.executable, "-c", PARENT, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath, **guarded()) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(ended)


def test_kafka_keeps_records_across_a_kill(own_kafka):
    topic = own_kafka.create_topic()
    own_kafka.produce(topic, [{"user_id": "u1"}, b"raw", ("u2", None)])
    own_kafka.kill()
    own_kafka.start()
    records = [(message.key(), message.value()) for message in own_kafka.consume(topic)]
    assert records == [(b"u1", b'{"user_id":"u1"}'), (None, b"raw"), (b"u2", None)]


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_kafka_takes_a_password_over_tls(own_kafka, mechanism):
    config = {
        "bootstrap.servers": own_kafka.secure_address,
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": str(own_kafka.ca_file),
        "sasl.mechanism": mechanism,
        "sasl.username": own_kafka.username,
        "sasl.password": own_kafka.password,
    }
    assert AdminClient(config).list_topics(timeout=30).brokers


def test_clickhouse_keeps_rows_across_a_kill(own_clickhouse):
    database = unique("kept")
    own_clickhouse.query(f"CREATE DATABASE {database}")
    own_clickhouse.query("CREATE TABLE t ENGINE MergeTree ORDER BY n AS SELECT toUInt64(7) AS n", database)
    own_clickhouse.kill()
    own_clickhouse.start()
    assert own_clickhouse.query("SELECT n FROM t", database) == [{"n": 7}]


def test_clickhouse_checks_passwords_and_rights(own_clickhouse):
    def login(user, password=own_clickhouse.password):
        return Databases(own_clickhouse.url.replace("//", f"//{user}:{password}@"))

    assert login(own_clickhouse.username).query("SELECT currentUser() AS user") == [{"user": "monitor"}]
    with pytest.raises(RuntimeError, match="AUTHENTICATION_FAILED"):
        login(own_clickhouse.username, "wrong").query("SELECT 1")
    assert login(own_clickhouse.reader).query("SELECT 1 AS n") == [{"n": 1}]
    with pytest.raises(RuntimeError, match="READONLY"):
        login(own_clickhouse.reader).query("CREATE DATABASE refused")


def test_alertmanager_delivers_to_the_webhook(own_alertmanager):
    release = unique("release")
    body = json.dumps([{"labels": {"alertname": "Test", "release": release}}]).encode()
    fetch(f"{own_alertmanager.url}/api/v2/alerts", body, {"Content-Type": "application/json"})
    assert wait_for(lambda: own_alertmanager.delivered(release=release))[0]["status"] == "firing"
    assert len(own_alertmanager.active(release=release)) == 1


def test_only_a_committed_transaction_is_read(kafka):
    topic = kafka.create_topic()
    with kafka.transaction(topic, [b"aborted"], commit=False):
        pass
    with kafka.transaction(topic, [b"committed"]):
        assert kafka.consume(topic) == []
    assert [message.value() for message in wait_for(lambda: kafka.consume(topic))] == [b"committed"]
