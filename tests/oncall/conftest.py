from contextlib import closing

import pytest

from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.server import Server
from tests.support.alertmanager import WebhookSink
from tests.support.topics import unique


class Inputs:
    """Fresh topics, and the options that name them."""

    def __init__(self, kafka, partitions=1):
        self.kafka = kafka
        self.events, self.settings = kafka.create_inputs(partitions)
        self.alerts = unique("alerts")
        self.topics = ["--kafka", kafka.address, "--events-topic", self.events, "--settings-topic", self.settings]
        self.options = [*self.topics, "--group", unique("group"), "--alerts-topic", self.alerts]

    def produce(self, records):
        self.kafka.produce(self.events, records)


@pytest.fixture
def inputs(kafka):
    return Inputs(kafka, partitions=2)


@pytest.fixture
def chat():
    """A service that Apprise can notify, at `chat.apprise`."""
    with WebhookSink() as sink:
        sink.apprise = sink.url.replace("http://", "json://user:hunter2@") + "/hook/s3cr3t-path"
        yield sink


@pytest.fixture
def database(clickhouse_url):
    with closing(Server(clickhouse_url, None, None)) as server:
        migrate(server)
        yield server


@pytest.fixture
def health(tmp_path):
    """Gives the options for a [health] table."""

    def options(**values):
        path = tmp_path / "lavr.toml"
        path.write_text("[health]\n" + "".join(f"{key} = {value}\n" for key, value in values.items()))
        return ["--config", path]

    return options
