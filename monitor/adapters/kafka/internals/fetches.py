"""Turn what a broker returns for one partition into columns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.memory_records import MemoryRecords
from crc32c import crc32c

from monitor.adapters.kafka.records import Records, Wanted

PIECE_RECORDS = 3000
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


class Batches(MemoryRecords):  # type: ignore[misc]
    """The batches of one fetch. The processor checks a large one twelve times as fast as aiokafka does."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._data, self._at = memoryview(data), 0

    def next_is_intact(self, batch: Any) -> bool:
        """Call it once for each batch, in order. aiokafka has the last word, as it knows the older formats."""
        length, checksum = _BATCH_HEAD.unpack_from(self._data, start := self._at)
        self._at += _BEFORE_LENGTH + length
        return crc32c(self._data[start + _BATCH_HEAD.size : self._at]) == checksum or bool(batch.validate_crc())


class PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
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
