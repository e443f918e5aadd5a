"""Check what a broker returns for one partition, and hand it on in whole batches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.legacy_records import LegacyRecordBatch
from crc32c import crc32c

from monitor.adapters.kafka.records import Fetched, Wanted

PIECE_RECORDS = 3000
_LENGTH = Struct(">8xI")  # of all that follows it in a batch
_HEAD = Struct(">16xbI")  # the format and, from format 2, the checksum of all that follows
_RECORD_COUNT = Struct(">57xi")  # from format 2


@dataclass(frozen=True)
class WholeFetches:
    """As a consumer's `value_deserializer`, makes `getmany` give a few Fetched in place of many records."""

    wanted: Wanted


class Batches:
    """One partition's part of a fetch, which may end inside a batch. aiokafka's own class would need it copied."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._left, self._size = memoryview(data), len(data)

    def size_in_bytes(self) -> int:
        return self._size

    def has_next(self) -> bool:
        return len(self._left) >= _LENGTH.size and len(self._left) >= self._next_size()

    def next_batch(self) -> Any:
        return self.take("a partition")[0] if self.has_next() else None

    def take(self, source: object) -> tuple[Any, int | None]:
        """The next batch, checked, and its number of records if it states one."""
        size = self._next_size()
        data, self._left = self._left[:size], self._left[size:]
        if size >= LegacyRecordBatch.RECORD_OVERHEAD_V0 + _LENGTH.size:
            form, checksum = _HEAD.unpack_from(data)
            if form < 2 and (batch := LegacyRecordBatch(data, form)).validate_crc():
                return batch, None
            # The processor does this twelve times as fast as aiokafka.
            if form >= 2 and size >= _RECORD_COUNT.size and crc32c(data[_HEAD.size :]) == checksum:
                return DefaultRecordBatch(data), _RECORD_COUNT.unpack_from(data)[0]
        raise CorruptRecordException(f"a batch of {source} is damaged")

    def _next_size(self) -> int:
        return _LENGTH.size + int(_LENGTH.unpack_from(self._left)[0])


class PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    """Wrapping each record in Python costs more than all the rest of fetching, so this leaves them in their batches."""

    next_fetch_offset: int

    def _unpack_records(self) -> Any:
        whole = isinstance(self._value_deserializer, WholeFetches)
        return self._unpack_whole(self._value_deserializer.wanted) if whole else super()._unpack_records()

    def _unpack_whole(self, wanted: Wanted) -> Iterator[Fetched]:
        while self._records.has_next():
            yield self._next_piece(wanted)

    def _next_piece(self, wanted: Wanted) -> Fetched:
        """Whole batches, until they hold PIECE_RECORDS."""
        start = stop = self.next_fetch_offset
        batches, count = [], 0
        while count < PIECE_RECORDS and self._records.has_next():
            batch, stated = self._records.take(self._tp)
            if self._holds_committed_records(batch):
                batches.append(batch)
                count += batch.next_offset - stop if stated is None else stated
            stop = batch.next_offset
        self.next_fetch_offset = stop
        size = self._records.size_in_bytes() * (not self._records.has_next())
        return Fetched(start, stop, count, size, batches, wanted)

    def _holds_committed_records(self, batch: Any) -> bool:
        if not batch.is_transactional:
            return not batch.is_control_batch
        self._consume_aborted_up_to(batch.base_offset)
        if not batch.is_control_batch:
            return batch.producer_id not in self._aborted_producers
        self._aborted_producers.discard(batch.producer_id)  # either marker ends the producer's transaction
        return False
