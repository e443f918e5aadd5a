import pytest
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder

from monitor.adapters.kafka.internals.fetches import WholeFetches
from monitor.adapters.kafka.records import Wanted

VALUES = [b"small", b"large" * 1000, b"small again", b"large again" * 1000]


def batch(offset, value):
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1 << 20)
    builder.append(0, 1, None, value, [])
    return offset.to_bytes(8) + bytes(builder.build()[8:])


def unpack(batches):
    """As aiokafka does with one partition's part of a fetch, which may end inside a batch."""
    data = fetcher.MemoryRecords(b"".join(batches) + batches[-1][:100])
    pieces = fetcher.PartitionRecords(TopicPartition("t", 0), data, None, 0, None, WholeFetches(Wanted()), True, 1)
    return [value for piece in pieces for value in piece.records.values]


def test_intact_batches_of_any_size_are_read():
    assert unpack([batch(*numbered) for numbered in enumerate(VALUES)]) == VALUES


@pytest.mark.parametrize("damaged", range(len(VALUES)))
@pytest.mark.parametrize("at", [30, -2], ids=["in the header", "in the value"])
def test_a_damaged_batch_is_refused(damaged, at):
    batches = [bytearray(batch(*numbered)) for numbered in enumerate(VALUES)]
    batches[damaged][at] ^= 1
    with pytest.raises(CorruptRecordException):
        unpack(batches)
