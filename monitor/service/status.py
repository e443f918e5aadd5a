"""What a worker says about itself: readiness and Prometheus metrics. No label takes its values from input."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, disable_created_metrics

from monitor.adapters.store.log import Commit
from monitor.counting.outcomes import OUTCOME_BY_REASON
from monitor.errors import UnavailableError

T = TypeVar("T")
log = logging.getLogger(__name__)
_LONGEST_WAIT_SECONDS = 5

disable_created_metrics()  # type: ignore[no-untyped-call]


class Status:
    def __init__(self, *, patient: bool = True) -> None:
        """A worker that is not `patient` gives up on a service that has never answered."""
        self._patient = patient
        self._answered: set[str] = set()
        self.obstacles = {"settings": "loading settings", "group": "joining the consumer group"}
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"lavr_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"lavr_{name}", meaning, labels, registry=registry)

        self.records = counter("records", "Records that this worker stored", "outcome", "reason")
        self.violations = counter("violations", "Violations that this worker stored")
        self.settings = counter("settings_records", "Records read from the settings topic", "outcome")
        self.lost = counter("lost_offsets", "Offsets that Kafka deleted before they were counted")
        self.conflicts = counter("conflicts", "Commits dropped because another worker had counted their records")
        self.failures = counter("failures", "Failed attempts, each of which is tried again", "task")
        self.last_success = gauge("last_success_timestamp_seconds", "When a task last ran to its end", "task")
        self.lag = gauge("lag_records", "Records waiting in this worker's partitions")
        self.partitions = gauge("partitions", "Partitions assigned to this worker")
        self.users = gauge("users", "Users held in memory")
        self.leader = gauge("leader", "1 on the worker that evaluates and notifies")
        gauge("ready", "1 when /readyz says so").set_function(lambda: not self.obstacles)
        for reason, outcome in OUTCOME_BY_REASON.items():
            self.records.labels(outcome, reason)

    def not_ready(self) -> str:
        """Why the worker is not ready, or nothing if it is."""
        return "; ".join(self.obstacles.values())

    def stored(self, commit: Commit) -> None:
        for tally in commit.tallies:
            self.violations.inc(tally.count_of.size)
            for reason, records in tally.by_reason().items():
                self.records.labels(OUTCOME_BY_REASON[reason], reason).inc(records)
        self.lag.set(sum(stored.lag for stored in commit.ranges))
        for stored in commit.ranges:
            if stored.lost:
                self.lost.inc(stored.lost)
                log.error(
                    "Kafka deleted %d offsets of partition %d before they were counted", stored.lost, stored.partition
                )

    async def in_store(self, call: Callable[[], T]) -> T:
        """Make a blocking call to the store, off the event loop, until it succeeds."""
        return await self.retrying("store", lambda: asyncio.to_thread(call))

    async def retrying(self, service: str, attempt: Callable[[], Awaitable[T]]) -> T:
        """Try until `service` answers. Meanwhile the worker is not ready."""
        wait = 0.25
        while True:
            try:
                result = await attempt()
            except UnavailableError as error:
                if not self._patient and service not in self._answered:
                    raise
                self.failed(service, error)
                await asyncio.sleep(wait := min(2 * wait, _LONGEST_WAIT_SECONDS))
            else:
                self.succeeded(service)
                return result

    def failed(self, service: str, error: Exception) -> None:
        if service not in self.obstacles:
            log.warning("paused until the %s answers: %s", service, error)
        self.obstacles[service] = f"the {service} does not answer"
        self.failures.labels(service).inc()

    def succeeded(self, service: str) -> None:
        if self.obstacles.pop(service, None):
            log.info("the %s answers again", service)
        self._answered.add(service)
        self.last_success.labels(service).set_to_current_time()
