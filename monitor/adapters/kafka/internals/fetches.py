"""Check what a broker returns for one partition, and hand it on in whole batches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.memory_records import MemoryRecords
from crc32c import crc32c

from monitor.adapters.kafka.records import Fetched, Wanted

PIECE_RECORDS = 3000
_BATCH_HEAD = Struct(">8xi4xbI")  # the length of all that follows its own field, the format, and the checksum
_RECORD_COUNT = Struct(">57xi")  # from format 2
_BEFORE_LENGTH = 12


@dataclass(frozen=True)
class WholeFetches:
    """As a consumer's `value_deserializer`, makes `getmany` give a few Fetched in place of many records."""

    wanted: Wanted


class Batches(MemoryRecords):  # type: ignore[misc]
    """The batches of one fetch. The processor checks a large one twelve times as fast as aiokafka does."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._data, self._at = memoryview(data), 0

    def take(self, source: object) -> tuple[Any, int | None]:
        """The next batch, and its number of records if it states one. aiokafka checks the older formats."""
        batch = self.next_batch()
        length, form, checksum = _BATCH_HEAD.unpack_from(self._data, start := self._at)
        self._at += _BEFORE_LENGTH + length
        if crc32c(self._data[start + _BATCH_HEAD.size : self._at]) != checksum and not batch.validate_crc():
            raise CorruptRecordException(f"a batch of {source} fails its checksum")
        return batch, _RECORD_COUNT.unpack_from(self._data, start)[0] if form >= 2 else None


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
