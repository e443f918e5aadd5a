"""What aiokafka 0.14 has no option for. All that leans on its internals is here; importing this puts it in place."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiokafka.client
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema, TaggedFields

_CLOSE_SECONDS = 2


@dataclass(frozen=True)
class Fetched:
    """The committed records among one partition's offsets [start, next)."""

    start: int
    next: int
    records: list[Any]  # each has offset, timestamp, key, value and headers
    size: int  # in bytes, as sent


def whole_fetches(value: bytes) -> bytes:
    """As a consumer's `value_deserializer`, makes `getmany` give one Fetched for each partition."""
    return value


class _Records(fetcher.PartitionRecords):  # type: ignore[misc]
    """Wrapping each record in Python costs more than all the rest of fetching, so this hands them over as parsed."""

    next_fetch_offset: int

    def _unpack_records(self) -> Any:
        return self._unpack_whole() if self._value_deserializer is whole_fetches else super()._unpack_records()

    def _unpack_whole(self) -> Iterator[Fetched]:
        start = stop = self.next_fetch_offset
        records: list[Any] = []
        for batch in iter(self._records.next_batch, None):
            if not batch.validate_crc():
                raise CorruptRecordException(f"a batch of {self._tp} fails its checksum")
            if self._holds_committed_records(batch):
                records += batch
            stop = batch.next_offset
        if records and records[0].offset < start:  # a fetch begins at the start of a batch
            records = [record for record in records if record.offset >= start]
        self.next_fetch_offset = stop
        yield Fetched(start, stop, records, self._records.size_in_bytes())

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


fetcher.PartitionRecords = _Records
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)
