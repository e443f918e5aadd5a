"""A Faust agent that takes one event at a time, on uvloop."""

import asyncio
from typing import Any

import aiokafka
import faust
import uvloop

from benchmarks.throughput.peers.job import Task, handler


class CommittedConsumer(aiokafka.AIOKafkaConsumer):
    """Faust waits for transactions only in exactly-once mode, which would slow it down."""

    def __init__(self, *topics: str, **options: Any) -> None:
        super().__init__(*topics, **options | {"isolation_level": "read_committed"})


aiokafka.AIOKafkaConsumer = CommittedConsumer
asyncio.set_event_loop(uvloop.new_event_loop())
task = Task.from_command_line()
handle = handler(task)
app = faust.App(task.events_topic, broker=f"kafka://{task.kafka}", web_enabled=False, topic_disable_leader=True)


@app.agent(app.topic(task.events_topic, value_serializer="raw" if task.work == "nothing" else "json"))
async def count(events: faust.StreamT[Any]) -> None:
    async for event in events:
        handle(event)


faust.Worker(app, loglevel="warning").execute_from_commandline()
