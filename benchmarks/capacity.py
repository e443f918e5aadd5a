"""What a deployment can hold: `python -m benchmarks.capacity users` or `soak`. Linux only, as it reads /proc."""

from __future__ import annotations

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.throughput.traffic import EVENTS_PER_SECOND, SHAPES, Population
from tests.support.clickhouse import ClickHouse
from tests.support.kafka import Kafka
from tests.support.processes import Process, wait_for
from tests.support.product import Worker

MEGABYTE = 1e6
COMPRESSED = {"compression.type": "lz4", "linger.ms": 100}
SOAK_USERS = 1_000_000
SOAK_TEMPLATES = 1_000_000
DATABASE = "soak"


def memory(process: Process, figure: str = "VmRSS") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(rf"{figure}:\s+(\d+) kB", status)[0]) * 1024 / MEGABYTE


def cpu_seconds(process: Process) -> float:
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def worker(directory: Path, kafka: Kafka, topics: tuple[str, str], *store: object) -> Worker:
    return Worker(
        directory, "--kafka", kafka.address, "--events-topic", topics[0], "--settings-topic", topics[1], *store
    )


def users(directory: Path, kafka: Kafka, options: argparse.Namespace) -> None:
    """Load the settings of many users, and then hear from every one, so that all their state is in memory."""

    def records(template: str) -> Iterator[tuple[str, bytes]]:
        tags = ["de-DE", "en-US", "hi-IN", "ko-KR", "es-MX", "fr-FR", "ja-JP"]
        ids = (f"user-{number:012d}" for number in range(options.users))
        return ((user, (template % {"user": user, "tag": tag}).encode()) for user, tag in zip(ids, cycle(tags)))

    topics = kafka.create_inputs(partitions=8)
    kafka.produce(topics[1], records('{"user_id": "%(user)s", "languages": ["%(tag)s", "en"]}'), COMPRESSED)
    kafka.produce(topics[0], records('{"user_id": "%(user)s", "release": "r1", "text": "call home"}'), COMPRESSED)
    with ClickHouse(directory / "clickhouse") as server:
        for store in (("--data", directory / "store"), ("--clickhouse", server.database_url())):
            _hold_users(worker(directory, kafka, topics, *store, "--group", store[0].strip("-")), options)


def _hold_users(process: Worker, options: argparse.Namespace) -> None:
    began = time.monotonic()
    with ExitStack() as stack:
        stack.callback(process.start(wait=False).kill)
        process.wait_ready(600)
        print("embedded store" if "--data" in process.command else "server")
        print(f"{options.users:,} users: ready in {time.monotonic() - began:.0f} s, holding {memory(process):,.0f} MB")
        wait_for(lambda: process.metric("lavr_records_total", outcome="scored") == options.users, 600, 0.5)
        print(f"after an event from each: {memory(process):,.0f} MB, at most {memory(process, 'VmHWM'):,.0f} MB")


def soak(directory: Path, kafka: Kafka, options: argparse.Namespace) -> None:
    """Two workers and a server under steady traffic, with a line of figures for each minute."""
    population = Population(SOAK_USERS, seed=1)
    topics = kafka.create_topic(partitions=options.partitions), kafka.create_topic(partitions=8)
    kafka.produce(topics[1], population.settings(0), COMPRESSED)
    traffic = population.traffic(SHAPES["plain"], SOAK_TEMPLATES, 0).records
    templates = cycle([(user, value[value.index(b'"user_id"') :]) for user, value in traffic])
    with ExitStack() as stack:
        server = stack.enter_context(ClickHouse(directory / "clickhouse"))
        store = "--clickhouse", server.database_url(DATABASE)
        workers = [stack.enter_context(worker(directory, kafka, topics, *store)) for _ in range(2)]
        producer, sent, began = kafka.producer(COMPRESSED), 0, time.monotonic()
        cpu_before = [cpu_seconds(process) for process in (*workers, server)]
        print("minute  events sent  not yet stored  workers' MB  server's MB  most parts  delayed inserts")
        for minute in range(1, options.minutes + 1):
            while (elapsed := time.monotonic() - began) < minute * 60:
                now = time.time_ns() // 1_000_000
                for user, rest in islice(templates, int(elapsed * options.rate) - sent):
                    producer.produce(topics[0], b'{"event_id":"%d","ts":%d,%b' % (sent := sent + 1, now, rest), user)
                producer.poll(0)
                time.sleep(0.1)
            [row] = server.query(_HEALTH, DATABASE)
            held = " + ".join(f"{memory(process):.0f}" for process in workers)
            figures = f"{sent:11,}  {sent - row['stored']:14,}  {held:>11}  {memory(server):11.0f}"
            print(f"{minute:6}  {figures}  {row['parts']:10}  {row['delayed']:15}", flush=True)
        used = [cpu_seconds(process) - before for process, before in zip((*workers, server), cpu_before, strict=True)]
        print("cores used by the workers and the server:", [round(seconds / elapsed, 3) for seconds in used])
        producer.flush()
        wait_for(lambda: server.query(_HEALTH, DATABASE)[0]["stored"] == sent, 120, 1)
        print(f"all {sent:,} events are stored")
        for table in server.query(_SIZES, DATABASE):
            print(f"{table['table']}: {table['held']:,} rows, {table['size'] / MEGABYTE:.2f} MB")


_HEALTH = """
SELECT (SELECT sum(records) FROM hour_counts) AS stored,
    (SELECT max(n) FROM (SELECT count() AS n FROM system.parts WHERE active GROUP BY table, partition)) AS parts,
    (SELECT sum(value) FROM system.events WHERE event IN ('DelayedInserts', 'RejectedInserts')) AS delayed"""
_SIZES = "SELECT table, sum(rows) AS held, sum(bytes_on_disk) AS size FROM system.parts WHERE active GROUP BY table"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["users", "soak"])
    parser.add_argument("--users", type=int, default=10_000_000)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--partitions", type=int, default=128)
    parser.add_argument("--rate", type=float, default=EVENTS_PER_SECOND, help="events a second")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lavr-bench-") as name, Kafka(Path(name, "kafka")) as kafka:
        {"users": users, "soak": soak}[options.trial](Path(name), kafka, options)


if __name__ == "__main__":
    main()
