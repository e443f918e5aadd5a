"""One run of one contender, measured from outside its processes."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import psutil

from benchmarks.throughput.contenders import BenchmarkError, Contender, Peer, Product, Venue
from tests.support.processes import LOG_TAIL, Process, wait_for

PARTITIONS = 8
PATIENCE_SECONDS = 600
POLL_SECONDS = 0.1  # the product pays for each look at /metrics
SETTLE_SECONDS = 1
LINGER_MS = 20
PACE_EVERY = 100  # events


@dataclass(frozen=True)
class Throughput:
    events: int
    wall_seconds: float
    worker_cpu_seconds: float
    server_cpu_seconds: float
    worker_peak_bytes: int
    startup_wall_seconds: float
    startup_cpu_seconds: float

    @property
    def per_cpu_second(self) -> float:
        return self.events / (self.worker_cpu_seconds + self.server_cpu_seconds)

    @property
    def per_wall_second(self) -> float:
        return self.events / self.wall_seconds


@dataclass(frozen=True)
class Delay:
    asked_per_second: float
    sent_per_second: float
    median_seconds: float
    p99_seconds: float
    longest_seconds: float


def _family(processes: Iterable[Process]) -> list[psutil.Process]:
    parents = [psutil.Process(process.pid) for process in processes]
    return parents + [child for parent in parents for child in parent.children(recursive=True)]


def _cpu_seconds(processes: Iterable[Process]) -> float:
    """User and system time of every thread and child."""
    times = (member.cpu_times() for member in _family(processes))
    return sum(each.user + each.system + each.children_user + each.children_system for each in times)


class _Run(contextlib.ExitStack):
    """A contender's processes, from `start` to the end of `with`."""

    def __init__(self, contender: Contender, venue: Venue) -> None:
        super().__init__()
        self.entrant: Product | Peer = contender.enter(venue)
        self.peak_bytes = 0
        self._venue = venue

    def start(self) -> float:
        """Returns the seconds until the workers were ready and held every partition between them."""
        for server in self.entrant.servers:
            self.enter_context(server)
        began = time.monotonic()
        for worker in self.entrant.workers:
            self.callback(worker.start(wait=False).kill)
        self.watch(self._ready)
        seconds = time.monotonic() - began
        time.sleep(SETTLE_SECONDS)
        if self.entrant.counted():
            raise BenchmarkError("events were counted before the clock started")
        return seconds

    def _ready(self) -> bool:
        workers = self.entrant.workers
        held = self._venue.kafka.assignments(self._venue.events_topic)
        return len(held) == len(workers) and sum(map(len, held)) == PARTITIONS and all(w.ready() for w in workers)

    def watch(self, condition: Callable[[], bool]) -> None:
        """Wait for the condition, sampling memory."""

        def look() -> bool:
            for process in (*self.entrant.workers, *self.entrant.servers):
                if not process.running:
                    raise BenchmarkError(f"{' '.join(process.command)} exited:\n{process.log[-LOG_TAIL:]}")
            with contextlib.suppress(psutil.NoSuchProcess):  # a short-lived child may end between listing and reading
                resident = sum(member.memory_info().rss for member in _family(self.entrant.workers))
                self.peak_bytes = max(self.peak_bytes, resident)
            return condition()

        wait_for(look, PATIENCE_SECONDS, POLL_SECONDS)

    def verify(self) -> None:
        """The counts must be those that were planted, for every language and release."""
        found, planted = self.entrant.counts(), self._venue.traffic.counts()
        if found is not None and found != planted:
            raise BenchmarkError(f"wrong counts: extra {dict(found - planted)}, missing {dict(planted - found)}")


def _producer_config(venue: Venue) -> dict[str, object]:
    return {"compression.type": venue.traffic.shape.compression, "linger.ms": LINGER_MS}


def throughput(contender: Contender, venue: Venue) -> Throughput:
    """Work through a backlog.

    The events wait in an open transaction while the contender starts, so that none can be fetched before the clock
    runs, and then all appear at once.
    """
    records = venue.traffic.records
    with _Run(contender, venue) as run:
        workers, servers = run.entrant.workers, run.entrant.servers
        with venue.kafka.transaction(venue.events_topic, records, _producer_config(venue)):
            startup_seconds = run.start()
            worker_before, server_before, began = _cpu_seconds(workers), _cpu_seconds(servers), time.monotonic()
        run.watch(lambda: run.entrant.counted() >= len(records))
        result = Throughput(
            events=len(records),
            wall_seconds=time.monotonic() - began,
            worker_cpu_seconds=_cpu_seconds(workers) - worker_before,
            server_cpu_seconds=_cpu_seconds(servers) - server_before,
            worker_peak_bytes=run.peak_bytes,
            startup_wall_seconds=startup_seconds,
            startup_cpu_seconds=worker_before,
        )
        run.verify()
    if not result.worker_cpu_seconds:
        raise BenchmarkError("too few events to measure: raise --events")
    return result


def delay(contender: Contender, venue: Venue, rate: float) -> Delay:
    """Send at a steady rate. The nth event's delay runs from when it was due until n events were seen to be stored."""
    records = venue.traffic.records
    looks: list[tuple[float, int]] = []
    with _Run(contender, venue) as run, ThreadPoolExecutor(1) as sender:
        run.start()
        began = time.monotonic()

        def paced() -> Iterator[tuple[str, bytes]]:
            for start in range(0, len(records), PACE_EVERY):
                time.sleep(max(0, began + start / rate - time.monotonic()))
                yield from records[start : start + PACE_EVERY]

        def send() -> float:
            venue.kafka.produce(venue.events_topic, paced(), _producer_config(venue))
            return time.monotonic() - began

        def all_stored() -> bool:
            if sending.done():
                sending.result()  # raises what the producer raised
            stored = run.entrant.counted()
            looks.append((time.monotonic() - began, stored))
            return stored >= len(records)

        sending = sender.submit(send)
        run.watch(all_stored)
        run.verify()
    times, stored = np.array(looks).T
    numbers = np.arange(len(records))
    delays = times[np.searchsorted(stored, numbers + 1)] - numbers / rate
    return Delay(rate, len(records) / sending.result(), *np.quantile(delays, [0.5, 0.99, 1]).tolist())
