"""Fetch the records behind stored violations from Kafka."""

from __future__ import annotations

from collections.abc import Sequence

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster
from monitor.adapters.kafka.reader import Reader
from monitor.adapters.kafka.records import Records, Wanted
from monitor.adapters.kafka.samples import held, read_spans
from monitor.adapters.store.database import Row
from monitor.adapters.store.streams import FILE
from monitor.counting.counter import Pipeline
from monitor.records.events import EventDecoder

_NOT_FETCHED: Row = {"user_id": None, "text": None, "record": None, "gone": None}


async def with_records(violations: Sequence[Row], broker: Broker, pipeline: Pipeline) -> list[Row]:
    """Each violation with its `user_id`, `text` and whole `record`, or with why that is `gone`."""
    rows = [row | _NOT_FETCHED for row in violations]
    decoder = EventDecoder(pipeline.event_fields, pipeline.labels, pipeline.limits)
    for stream in dict.fromkeys(row["stream"] for row in rows):
        own = [row for row in rows if row["stream"] == stream]
        if stream.startswith(FILE):
            found: Sequence[Records | str] = [
                f"not in Kafka: it is record {row['offset'] + 1} of a replayed file" for row in own
            ]
        else:
            async with Cluster.connect(broker) as cluster:
                found = await _fetch(cluster, stream, own)
        for row, record in zip(own, found, strict=True):
            row.update({"gone": record} if isinstance(record, str) else _decoded(record, decoder))
    return rows


async def _fetch(cluster: Cluster, stream: str, rows: Sequence[Row]) -> list[Records | str]:
    """For each position, Kafka's record or the reason that there is none."""
    name = stream.rpartition("@")[0]
    topic = await cluster.topic(name)
    if topic is None:
        return [f"this cluster has no topic {name}"] * len(rows)
    if topic.stream != stream:
        return [f"topic {name} was re-created, or is another cluster's: its offsets hold other records"] * len(rows)
    offsets = await held(cluster, topic)
    found: list[Records | str] = []
    async with Reader.open(cluster.broker, topic, Wanted()) as reader:
        for row in rows:
            number, offset = row["partition"], row["offset"]
            if offset in offsets[number]:
                records = (await read_spans(reader, offsets, {number: range(offset, offset + 1)}))[number]
                found.append(records or "removed by compaction")
            else:
                found.append("deleted by Kafka's retention")
    return found


def _decoded(record: Records, decoder: EventDecoder) -> Row:
    events = decoder.decode(record.raw)
    fields = {} if events.fault[0] else {"user_id": events.user_id[0], "text": events.text[0]}
    return fields | {"record": (record.raw.values[0] or b"").decode(errors="replace")}
