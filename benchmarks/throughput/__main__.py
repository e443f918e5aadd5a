"""Measure the product beside its peers, against a real Kafka broker. Tables go to standard output."""

from __future__ import annotations

import argparse
import contextlib
import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import orjson

from benchmarks.throughput import measure, tables
from benchmarks.throughput.contenders import CONTENDERS, BenchmarkError, Venue
from benchmarks.throughput.traffic import SHAPES, Population, Traffic
from tests.support.kafka import Kafka
from tests.support.processes import MissingServiceError

DAY_MS = 86_400_000
TIMED_FOR_DELAY = ("lavr", "lavr-server")
LIBRARIES = ("lavr-monitor", "aiokafka", "faust-streaming", "quixstreams", "chdb")


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.throughput", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="NAME", help="of traffic")
    add("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), metavar="NAME", help="to measure")
    add("--events", type=_positive, default=1_000_000, help="in a run")
    add("--users", type=_positive, default=1_000_000, help="in the settings topic")
    add("--repeats", type=_positive, default=3, help="runs of each contender on each shape")
    add("--delay-seconds", type=int, default=20, help="of steady load for measuring delay; 0 skips it")
    add("--seed", type=_positive, default=1, help="of the users and the traffic")
    add("--json", type=Path, metavar="FILE", help="also write every run's figures here")
    return parser.parse_args()


def _now_ms() -> int:
    return int(time.time() * 1000)


class Benchmark:
    def __init__(self, kafka: Kafka, options: argparse.Namespace) -> None:
        self.results: dict[str, dict[str, list[measure.Throughput]]] = {}
        self.delays: dict[str, measure.Delay] = {}
        self._kafka, self._options = kafka, options
        self._population = Population(options.users, options.seed)
        self._settings_topic = kafka.create_topic(partitions=measure.PARTITIONS, config={"cleanup.policy": "compact"})
        kafka.produce(self._settings_topic, self._population.settings(_now_ms() - DAY_MS))

    @contextlib.contextmanager
    def _venue(self, traffic: Traffic) -> Iterator[Venue]:
        topic = self._kafka.create_topic(partitions=measure.PARTITIONS)
        with tempfile.TemporaryDirectory(prefix="lavr-bench-") as directory:
            yield Venue(self._kafka, topic, self._settings_topic, Path(directory), traffic)
        self._kafka.delete_topic(topic)

    def run_shape(self, shape: str) -> None:
        """The contenders take turns, so that a slow spell of the machine falls on all of them."""
        size = max(1, round(self._options.events * SHAPES[shape].share))
        traffic = self._population.traffic(SHAPES[shape], size, _now_ms())
        names = [name for name in self._options.contenders if shape == "plain" or not CONTENDERS[name].plain_only]
        for name in names * self._options.repeats:
            print(f"{shape}, {name}: ", end="", file=sys.stderr, flush=True)
            with self._venue(traffic.first(CONTENDERS[name].share)) as venue:
                run = measure.throughput(CONTENDERS[name], venue)
            self.results.setdefault(shape, {}).setdefault(name, []).append(run)
            print(f"{run.per_cpu_second:,.0f} events per CPU-second", file=sys.stderr)

    def run_delays(self) -> None:
        for name, runs in self.results.get("plain", {}).items():
            if name in TIMED_FOR_DELAY and self._options.delay_seconds > 0:
                rate = tables.median_run(runs).per_wall_second / 2
                print(f"delay, {name}: {rate:,.0f} events a second", file=sys.stderr)
                size = round(rate * self._options.delay_seconds)
                with self._venue(self._population.traffic(SHAPES["plain"], size, _now_ms())) as venue:
                    self.delays[name] = measure.delay(CONTENDERS[name], venue, rate)

    def report(self) -> None:
        print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}")
        print(", ".join(f"{library} {version(library)}" for library in LIBRARIES))
        print(f"{self._options.users:,} users, {measure.PARTITIONS} partitions, seed {self._options.seed}")
        print(tables.speeds(self.results) + tables.ratios(self.results) + tables.delays(self.delays), end="")
        if self._options.json:
            self._options.json.write_bytes(orjson.dumps({"throughput": self.results, "delay": self.delays}))


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory(prefix="lavr-bench-") as directory, Kafka(directory) as kafka:
        benchmark = Benchmark(kafka, options)
        try:
            for shape in options.shapes:
                benchmark.run_shape(shape)
            benchmark.run_delays()
        finally:  # a failed run does not cost the finished ones
            benchmark.report()


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, MissingServiceError) as error:
        sys.exit(f"benchmark failed: {error}")
