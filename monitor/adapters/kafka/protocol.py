"""What aiokafka 0.14 has no option for. All that leans on its internals is here; importing this puts it in place."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from struct import Struct
from typing import Any

import aiokafka.client
import aiokafka.conn
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema, TaggedFields
from aiokafka.record.memory_records import MemoryRecords
from crc32c import crc32c

from monitor.adapters.kafka.records import Records, Wanted

PIECE_RECORDS = 3000
_CLOSE_SECONDS = 2
_CACHED_RECORDS = 500  # turned into columns while they are still in the processor's cache
_BATCH_HEAD = Struct(">8xi5xI")  # the length of all that follows its own field, and the checksum
_BEFORE_LENGTH = 12


@dataclass(frozen=True)
class Fetched:
    """The committed records among one partition's offsets [start, next)."""

    start: int
    next: int
    records: Records
    size: int  # bytes as sent; a fetch's last piece has them all


@dataclass(frozen=True)
class WholeFetches:
    """As a consumer's `value_deserializer`, makes `getmany` give a few Fetched in place of many records."""

    wanted: Wanted


class _Batches(MemoryRecords):  # type: ignore[misc]
    """The batches of one fetch. The processor checks a large one twelve times as fast as aiokafka does."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._data, self._at = memoryview(data), 0

    def next_is_intact(self, batch: Any) -> bool:
        """Call it once for each batch, in order. aiokafka has the last word, as it knows the older formats."""
        length, checksum = _BATCH_HEAD.unpack_from(self._data, start := self._at)
        self._at += _BEFORE_LENGTH + length
        return crc32c(self._data[start + _BATCH_HEAD.size : self._at]) == checksum or bool(batch.validate_crc())


class _Records(fetcher.PartitionRecords):  # type: ignore[misc]
    """Wrapping each record in Python costs more than all the rest of fetching, so this makes columns of them."""

    next_fetch_offset: int

    def _unpack_records(self) -> Any:
        whole = isinstance(self._value_deserializer, WholeFetches)
        return self._unpack_whole(self._value_deserializer.wanted) if whole else super()._unpack_records()

    def _unpack_whole(self, wanted: Wanted) -> Iterator[Fetched]:
        while self._records.has_next():
            yield self._next_piece(wanted)

    def _next_piece(self, wanted: Wanted) -> Fetched:
        """Whole batches, until they hold PIECE_RECORDS. What is left stays compressed until it is asked for."""
        start = stop = self.next_fetch_offset
        parts: list[Records] = []
        parsed: list[Any] = []
        count = 0
        while count < PIECE_RECORDS and (batch := self._records.next_batch()) is not None:
            if not self._records.next_is_intact(batch):
                raise CorruptRecordException(f"a batch of {self._tp} fails its checksum")
            if self._holds_committed_records(batch):
                parsed += batch
            if len(parsed) >= _CACHED_RECORDS:
                parts.append(Records.of(parsed, wanted))
                count += len(parsed)
                parsed.clear()
            stop = batch.next_offset
        if parsed or not parts:
            parts.append(Records.of(parsed, wanted))
        self.next_fetch_offset = stop
        size = self._records.size_in_bytes() * (not self._records.has_next())
        # A fetch begins with a whole batch, which may begin before the offset that was asked for.
        return Fetched(start, stop, Records.join(parts).within(start, stop), size)

    def _holds_committed_records(self, batch: Any) -> bool:
        if not batch.is_transactional:
            return not batch.is_control_batch
        self._consume_aborted_up_to(batch.base_offset)
        if not batch.is_control_batch:
            return batch.producer_id not in self._aborted_producers
        self._aborted_producers.discard(batch.producer_id)  # either marker ends the producer's transaction
        return False


async def close(client: AIOKafkaConsumer | AIOKafkaProducer) -> None:
    """Stop a client, quickly and quietly. With the broker down, its own `stop` can hang or raise CancelledError."""
    if isinstance(client, AIOKafkaProducer):
        steps = [client.stop, client.client.close]
    else:
        steps = [client.stop, *([client._fetcher.close] if client._fetcher else []), client._client.close]
    for step in steps:
        task = asyncio.ensure_future(step())
        await asyncio.wait([task], timeout=_CLOSE_SECONDS)
        if task.done() and not task.cancelled() and not task.exception() and step == client.stop:
            return
        task.cancel()


_TEXT = CompactString("utf-8")
_NODES = CompactArray(Int32)
_TAGS = ("tags", TaggedFields)
_TOPIC_ID = (("id_high", Int64), ("id_low", Int64))


class _MetadataResponse10(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 10
    _PARTITION = (("error", Int16), ("index", Int32), ("leader", Int32), ("epoch", Int32))
    _REPLICAS = (("replicas", _NODES), ("in_sync", _NODES), ("offline", _NODES))
    SCHEMA = Schema(
        ("throttle_ms", Int32),
        ("brokers", CompactArray(("node", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)),
        ("cluster", _TEXT),
        ("controller", Int32),
        (
            "topics",
            CompactArray(
                ("error", Int16),
                ("name", _TEXT),
                *_TOPIC_ID,
                ("internal", Boolean),
                ("partitions", CompactArray(*_PARTITION, *_REPLICAS, _TAGS)),
                ("operations", Int32),
                _TAGS,
            ),
        ),
        ("operations", Int32),
        _TAGS,
    )


class _MetadataRequest10(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION, RESPONSE_TYPE = 3, 10, True, _MetadataResponse10
    SCHEMA = Schema(
        ("topics", CompactArray(*_TOPIC_ID, ("name", _TEXT), _TAGS)),
        ("create", Boolean),
        ("cluster_operations", Boolean),
        ("topic_operations", Boolean),
        _TAGS,
    )


class DescribeTopic(Request[_MetadataRequest10]):  # type: ignore[misc]
    """Metadata in the first version that has topic ids (Kafka 2.8). A topic gets a new id when it is re-created."""

    API_KEY = 3

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, struct: type[_MetadataRequest10]) -> _MetadataRequest10:
        return struct([(0, 0, self._topic, {})], False, False, False, {})


fetcher.MemoryRecords, fetcher.PartitionRecords = _Batches, _Records
aiokafka.conn.READER_LIMIT = 1 << 24  # else the socket is paused and resumed for every 128 KiB of a fetch
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)
