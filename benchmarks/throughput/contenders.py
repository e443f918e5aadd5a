"""How each contender starts, shows its progress and gives its counts."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import orjson

from benchmarks.throughput.peers.job import RESULT, Task, Work
from benchmarks.throughput.traffic import Counts, Traffic
from tests.support.clickhouse import ClickHouse
from tests.support.kafka import Kafka
from tests.support.processes import Process
from tests.support.product import Worker, lavr

ROOT = Path(__file__).parents[2]
NESTED_CONFIG = Path(__file__).with_name("nested.toml")


class BenchmarkError(Exception):
    """A run whose figures cannot be trusted."""


@dataclass(frozen=True)
class Venue:
    """Where one run takes place."""

    kafka: Kafka
    events_topic: str
    settings_topic: str
    directory: Path
    traffic: Traffic


class Product:
    """`lavr run` with default settings: on the embedded store, or with `server` on a fresh ClickHouse server."""

    def __init__(self, venue: Venue, server: bool = False, workers: int = 1) -> None:
        self.servers = [ClickHouse(venue.directory / "clickhouse")] if server else []
        data = venue.directory / "data"
        self._store = ["--clickhouse", self.servers[0].database_url()] if server else ["--data", data]
        options = ["--kafka", venue.kafka.address, "--group", venue.events_topic, *self._store]
        options += ["--events-topic", venue.events_topic, "--settings-topic", venue.settings_topic]
        options += ["--config", NESTED_CONFIG] if venue.traffic.shape.nested else []
        self.workers = [Worker(venue.directory / f"worker-{number}", *options) for number in range(workers)]

    def counted(self) -> int:
        """Events whose counts are stored."""
        return int(sum(worker.metric("lavr_records_total") for worker in self.workers))

    def counts(self) -> Counts | None:
        report = lavr("report", *self._store, "--json")
        if report.returncode:
            raise BenchmarkError(f"lavr report failed: {report.stderr}")
        counts: Counts = Counter()
        for row in orjson.loads(report.stdout)["rows"]:
            counts[row["language"], row["release"], True] += row["violations"]
            counts[row["language"], row["release"], False] += row["utterances"] - row["violations"]
        return counts


class Peer:
    def __init__(self, venue: Venue, module: str, work: Work) -> None:
        size, nested = len(venue.traffic.records), venue.traffic.shape.nested
        self._task = Task(venue.kafka.address, venue.events_topic, venue.settings_topic, size, nested, work)
        self._result = venue.directory / RESULT
        command = [sys.executable, "-m", f"{__package__}.peers.{module}", orjson.dumps(self._task).decode()]
        self.workers = [Process(command, venue.directory, os.environ | {"PYTHONPATH": str(ROOT)})]
        self.servers: list[ClickHouse] = []

    def counted(self) -> int:
        """None of the events, or all: a peer spends nothing on reporting progress."""
        return self._task.events if self._result.exists() else 0

    def counts(self) -> Counts | None:
        """None from a peer that does not do the whole job."""
        if self._task.work != "whole":
            return None
        counts: Counts = Counter()
        for (_minute, language, release, violation), events in orjson.loads(self._result.read_bytes()):
            counts[language, release, violation] += events
        return counts


@dataclass(frozen=True)
class Contender:
    enter: Callable[[Venue], Product | Peer]
    plain_only: bool = False
    share: float = 1  # of the shape's events, from the first


FAUST_SHARE = 0.2  # it would take most of the benchmark's time

PRODUCTS = {
    "lavr": Contender(Product),
    "lavr-server": Contender(partial(Product, server=True)),
    "lavr-two-workers": Contender(partial(Product, server=True, workers=2), plain_only=True),
}
PEERS = {
    "quix": Contender(partial(Peer, module="quix", work="whole")),
    "quix-thin": Contender(partial(Peer, module="quix", work="thin"), plain_only=True),
    "faust": Contender(partial(Peer, module="faust_agent", work="whole"), share=FAUST_SHARE),
    "faust-idle": Contender(partial(Peer, module="faust_agent", work="nothing"), plain_only=True, share=FAUST_SHARE),
    "fetch": Contender(partial(Peer, module="fetch", work="nothing")),
}
CONTENDERS = PRODUCTS | PEERS
