import pytest
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.legacy_records import LegacyRecordBatchBuilder

from monitor.adapters.kafka.internals.fetches import WholeFetches
from monitor.adapters.kafka.records import Records, Wanted
from monitor.records.batches import NO_TIME

WHOLE = WholeFetches(Wanted())
VALUES = [b"small", b"large" * 1000, b"small again", b"large again" * 1000]


def batch(offset, *values, step=1, codec=0, time=1):
    builder = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, 1 << 20)
    for number, value in enumerate(values):
        builder.append(number * step, time, None, value, [])
    return offset.to_bytes(8) + bytes(builder.build()[8:])


def pieces(batches, start=0, deserializer=WHOLE):
    """As aiokafka does with one partition's part of a fetch, which may end inside a batch."""
    data = fetcher.MemoryRecords(b"".join(batches) + batches[-1][:20])
    return list(fetcher.PartitionRecords(TopicPartition("t", 0), data, None, start, None, deserializer, True, 1))


def unpack(batches, start=0):
    records = Records.join([part for piece in pieces(batches, start) for part in piece.parts()])
    return list(zip(records.offsets.tolist(), records.raw.values, strict=True))


def test_intact_batches_of_any_size_are_read():
    assert unpack([batch(*numbered) for numbered in enumerate(VALUES)]) == list(enumerate(VALUES))


@pytest.mark.parametrize("codec", [0, 1], ids=["plain", "gzip"])
@pytest.mark.parametrize("size", [255, 256, 257, 2000])
@pytest.mark.parametrize("start", [0, 254])
def test_each_record_from_the_start_comes_once_wherever_the_parts_end(codec, size, start):
    batches = [batch(at, *(b"%d" % n for n in range(at, at + size)), codec=codec) for at in range(0, 3 * size, size)]
    assert unpack(batches, start) == [(n, b"%d" % n) for n in range(start, 3 * size)]


def test_a_compacted_topic_is_measured_by_its_records_not_its_offsets():
    batches = [batch(at, b"a", b"b", step=5000) for at in (0, 10_000)]
    assert [(piece.count, piece.next) for piece in pieces(batches)] == [(4, 15_001)]
    assert [offset for offset, _ in unpack(batches)] == [0, 5000, 10_000, 15_000]


def test_a_record_that_was_sent_without_a_time_is_read():
    [piece] = pieces([batch(0, b"a", time=-1), batch(1, b"b", time=0)])
    assert Records.join(list(piece.parts())).raw.timestamps.tolist() == [NO_TIME, 0]


def test_another_consumer_in_the_process_still_gets_its_records():
    records = pieces([batch(*numbered) for numbered in enumerate(VALUES)], deserializer=None)
    assert [record.value for record in records] == VALUES


@pytest.mark.parametrize("magic", [0, 1])
def test_the_older_formats_are_read_and_checked(magic):
    builder = LegacyRecordBatchBuilder(magic, 0, 1 << 20)
    for offset, value in enumerate(VALUES):
        builder.append(offset, 1, None, value)
    data = builder.build()
    assert unpack([data]) == list(enumerate(VALUES))
    data[-2] ^= 1
    with pytest.raises(CorruptRecordException):
        unpack([data])


@pytest.mark.parametrize("length", [0, 5, 14, 48])
def test_a_batch_too_short_for_its_header_is_refused(length):
    data = bytearray(batch(0, b"value"))
    data[8:12] = length.to_bytes(4)
    with pytest.raises(CorruptRecordException):
        unpack([data])


@pytest.mark.parametrize("damaged", range(len(VALUES)))
@pytest.mark.parametrize("at", [30, -2], ids=["in the header", "in the value"])
def test_a_damaged_batch_is_refused(damaged, at):
    batches = [bytearray(batch(*numbered)) for numbered in enumerate(VALUES)]
    batches[damaged][at] ^= 1
    with pytest.raises(CorruptRecordException):
        unpack(batches)
