"""Send the demo's traffic through the pipeline: straight into a store, or by way of Kafka."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from monitor.adapters.files import Chunk
from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.writer import Writer
from monitor.adapters.store.database import Database
from monitor.counting.counter import Pipeline
from monitor.demo.traffic import LABELS, Traffic
from monitor.errors import InputError
from monitor.service.replay import Replay, conclude, load_settings
from monitor.service.setup import Setup

_MINUTES_AT_ONCE = 30
_SENDS_A_MINUTE = 20


def fill(database: Database, traffic: Traffic, advance: Callable[[int], None] = lambda _: None) -> None:
    """Count and evaluate the traffic's history, into an empty store."""
    setup = Setup(Pipeline(labels=LABELS))
    counter = setup.counter(database, files=True, mix=True)
    if database.value("SELECT count() FROM ranges"):
        raise InputError("the demo needs an empty store, so that made-up traffic cannot mix with any other")
    load_settings("the demo", counter, [_chunk(traffic.settings())], advance)
    Replay("the demo", database, counter, setup.retention).run(_history(traffic), advance)
    conclude(database, setup)


async def feed(broker: Broker, events_topic: str, settings_topic: str, traffic: Traffic) -> None:
    """Produce the settings and the history, and then more in real time, for ever."""
    async with Writer.open(broker) as writer:
        await writer.create(events_topic, partitions=4)
        await writer.create(settings_topic, compacted=True)
        await writer.send(settings_topic, traffic.settings())
        for minute in count(traffic.history.start):
            events = traffic.events(minute)
            sends = 1 if minute in traffic.history else _SENDS_A_MINUTE
            for nth in range(sends):
                await asyncio.sleep((minute + (nth + 1) / sends) * 60 - time.time())
                await writer.send(events_topic, events[len(events) * nth // sends : len(events) * (nth + 1) // sends])


def _history(traffic: Traffic) -> Iterator[Chunk]:
    for start in traffic.history[::_MINUTES_AT_ONCE]:
        minutes = range(start, min(start + _MINUTES_AT_ONCE, traffic.present))
        yield _chunk([event for minute in minutes for event in traffic.events(minute)])


def _chunk(records: Sequence[tuple[str, bytes]]) -> Chunk:
    return Chunk([value for _, value in records], range(1, len(records) + 1))
