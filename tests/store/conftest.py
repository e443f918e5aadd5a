import time

import numpy as np
import orjson
import pytest

from monitor.adapters.store.log import Commit, Log, Range
from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.server import Server
from monitor.counting.counter import Counter, Pipeline
from monitor.counting.event_ids import RecentIds
from monitor.counting.places import Places
from monitor.records.batches import Raw


@pytest.fixture
def database(clickhouse_url):
    server = Server(clickhouse_url, None, None)
    migrate(server)
    return server


class Writer:
    """A worker's counter and log, without Kafka."""

    def __init__(self, database):
        self.counter = Counter(Pipeline(), "secret")
        self.log = Log(database, self.counter.learn, self.counter.forget_votes)
        self.log.catch_up()

    def count(self, events, start=None, partition=0):
        start = self.log.positions.get(("s", partition), 0) if start is None else start
        raw = Raw([orjson.dumps({"languages": ["de"]} | event) for event in events])
        places, windows = Places.of([(partition, start + np.arange(len(events)))]), {partition: RecentIds(100)}
        tally = self.counter.count(self.counter.decode(raw, time.time_ns() // 1_000_000), "s", places, windows)
        return Commit([Range("s", partition, start, start + len(events))], [tally])

    def store(self, events, **where):
        return self.log.append(self.count(events, **where))


@pytest.fixture
def writer(database):
    return lambda: Writer(database)
