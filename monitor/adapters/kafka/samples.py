"""Read a few records outside any group: one by its position, or a topic's latest."""

from __future__ import annotations

from collections.abc import Mapping

from monitor.adapters.kafka.cluster import Cluster, Topic
from monitor.adapters.kafka.reader import OutOfPlace, Reader
from monitor.adapters.kafka.records import Records, Wanted
from monitor.errors import UnavailableError

_PATIENCE_SECONDS = 20


async def held(cluster: Cluster, topic: Topic) -> list[range]:
    """For each partition, the offsets that can be read."""
    return list(map(range, await cluster.beginnings(topic), await cluster.ends(topic)))


async def read_spans(reader: Reader, offsets: list[range], wanted: Mapping[int, range]) -> dict[int, Records]:
    """The records in a span of each of some partitions, whose `offsets` are as `held` gives them."""
    reader.seek({number: wanted[number].start if number in wanted else own.stop for number, own in enumerate(offsets)})
    stops = {number: span.stop for number, span in wanted.items()}
    found: dict[int, list[Records]] = {number: [] for number in wanted}
    while not reader.reached(stops):
        try:
            batch = [piece async for piece in reader.read(_PATIENCE_SECONDS, until=stops)]
        except OutOfPlace:
            batch = []
        if not batch:
            raise UnavailableError("Kafka did not give the records; retention may just have deleted them. Try again")
        for number, fetched in batch:
            if number in wanted:
                found[number] += [part.within(wanted[number].start, wanted[number].stop) for part in fetched.parts()]
    return {number: Records.join(parts) for number, parts in found.items()}


async def latest(cluster: Cluster, topic: Topic, records: int) -> dict[int, Records]:
    """About this many of the topic's last records, by partition."""
    offsets, each = await held(cluster, topic), -(-records // topic.partitions)
    async with Reader.open(cluster.broker, topic, Wanted()) as reader:
        return await read_spans(reader, offsets, {number: own[-each:] for number, own in enumerate(offsets) if own})
