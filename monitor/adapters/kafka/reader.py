"""Read a topic in batches, from offsets that the caller chooses."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Topic
from monitor.adapters.kafka.failures import kafka_errors
from monitor.adapters.kafka.internals.closing import close
from monitor.adapters.kafka.internals.fetches import WholeFetches
from monitor.adapters.kafka.records import Fetched, Wanted

log = logging.getLogger(__name__)

BATCH_RECORDS = 20_000  # a batch ends with the fetch that passes either figure
BATCH_BYTES = 32_000_000
_TRICKLE_BYTES = 160_000  # a fetch waits for this much, so that slow traffic takes few of them
_FETCH_BYTES = 8_000_000
_PIECES = 10  # at a time, which bounds a batch however well its records compress
_COMMIT_SECONDS = 2


@dataclass(frozen=True)
class Group:
    name: str
    on_assigned: Callable[[set[int]], None]  # called at any time, even while the reader is not being read


class OutOfPlace(Exception):
    """Partitions were reassigned, or an offset is no longer in its partition. Seek again before the next read."""


class Reader(ConsumerRebalanceListener):  # type: ignore[misc]
    """In a group it reads the partitions assigned to it; outside one, all of them."""

    def __init__(self, broker: Broker, topic: Topic, wanted: Wanted, group: Group | None) -> None:
        self._topic, self._group = topic, group
        self._expected: dict[int, int] | None = None  # where each partition's next fetch must start
        self._assigned = asyncio.Event()
        self._consumer = AIOKafkaConsumer(
            **broker.options,
            group_id=group and group.name,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            value_deserializer=WholeFetches(wanted),
            fetch_min_bytes=_TRICKLE_BYTES if group else 1,
            fetch_max_wait_ms=250,
            fetch_max_bytes=_FETCH_BYTES,
            session_timeout_ms=broker.session_seconds * 1000,
            heartbeat_interval_ms=broker.session_seconds * 100,
            rebalance_timeout_ms=15_000,
            max_poll_interval_ms=2**31 - 1,  # to wait for the store is not to be stuck
            metadata_max_age_ms=10_000,  # how soon added partitions are seen
        )

    @classmethod
    @asynccontextmanager
    async def open(
        cls, broker: Broker, topic: Topic, wanted: Wanted, group: Group | None = None
    ) -> AsyncIterator[Reader]:
        reader = cls(broker, topic, wanted, group)
        try:
            with kafka_errors():
                await reader._consumer.start()
                if group:
                    reader._consumer.subscribe([topic.name], listener=reader)
                else:
                    reader._consumer.assign(list(map(topic.partition, range(topic.partitions))))
                    reader._assigned.set()
            yield reader
        finally:
            await close(reader._consumer)

    def on_partitions_revoked(self, revoked: object) -> None:
        self._expected = None
        self._assigned.clear()

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        assert self._group
        self._group.on_assigned({partition.partition for partition in assigned})
        self._expected = None
        self._assigned.set()

    async def assignment(self, seconds: float) -> set[int] | None:
        """The partitions to read, or None if the group has not settled within `seconds`."""
        try:
            await asyncio.wait_for(self._assigned.wait(), seconds)
        except TimeoutError:
            with kafka_errors():
                self._consumer._coordinator.check_errors()  # else a refusal to join would never surface
            return None
        return {partition.partition for partition in self._consumer.assignment()}

    def seek(self, offsets: Mapping[int, int]) -> None:
        """Say where to read each assigned partition from."""
        if not self._assigned.is_set() or self._consumer.assignment() != set(map(self._topic.partition, offsets)):
            raise OutOfPlace
        for number, offset in offsets.items():
            self._consumer.seek(self._topic.partition(number), offset)
        self._expected = dict(offsets)

    async def read(
        self, seconds: float, *, until: Mapping[int, int] | None = None
    ) -> AsyncIterator[tuple[int, Fetched]]:
        """Fetches by partition, each starting where the last one ended.

        Ends with a full batch, after `seconds`, or once the offsets in `until` are reached.
        """
        loop = asyncio.get_running_loop()
        deadline, records, size = loop.time() + seconds, 0, 0
        while records < BATCH_RECORDS and size < BATCH_BYTES and (left := deadline - loop.time()) > 0:
            pieces = await self._fetch(left)
            for number, fetched in pieces:
                yield number, fetched
                records, size = records + fetched.count, size + fetched.size
            if pieces and until is not None and self.reached(until):
                break

    def reached(self, offsets: Mapping[int, int]) -> bool:
        return all(offset >= offsets.get(number, 0) for number, offset in (self._expected or {}).items())

    def end(self, number: int) -> int | None:
        """The partition's end as of its last fetch."""
        if self._expected is None:
            return None
        end: int | None = self._consumer.last_stable_offset(self._topic.partition(number))
        return end

    async def publish_progress(self, offsets: Mapping[int, int]) -> None:
        """Commit to the group. Only lag tools read this, so a failure is of no account."""
        try:
            commit = self._consumer.commit({self._topic.partition(number): at for number, at in offsets.items()})
            await asyncio.wait_for(commit, _COMMIT_SECONDS)
        except (errors.KafkaError, errors.IllegalStateError, TimeoutError) as error:
            log.debug("offsets not committed to the group: %r", error)

    async def _fetch(self, seconds: float) -> list[tuple[int, Fetched]]:
        if self._expected is None:
            raise OutOfPlace
        with kafka_errors():
            try:
                async with asyncio.timeout(seconds + 1):  # getmany waits out a rebalance, however long
                    fetches = await self._consumer.getmany(timeout_ms=seconds * 1000, max_records=_PIECES)
            except (errors.OffsetOutOfRangeError, errors.NoOffsetForPartitionError, TimeoutError):
                raise OutOfPlace from None
        pieces = [(partition.partition, fetched) for partition, some in fetches.items() for fetched in some]
        for number, fetched in pieces:
            if self._expected is None or self._expected.get(number) != fetched.start:
                raise OutOfPlace
            self._expected[number] = fetched.next
        return pieces
