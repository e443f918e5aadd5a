"""aiokafka fetching records in large batches, and dropping them."""

import gc

import uvloop
from aiokafka import AIOKafkaConsumer

from benchmarks.throughput.peers.job import Task, finish


async def fetch(task: Task) -> None:
    async with AIOKafkaConsumer(
        task.events_topic,
        bootstrap_servers=task.kafka,
        group_id=task.events_topic,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
    ) as consumer:
        gc.disable()
        left = task.events
        while left:
            left -= sum(map(len, (await consumer.getmany(timeout_ms=1000)).values()))
        finish({})
        await consumer.getone()  # stay until the benchmark has read this process's CPU time


uvloop.run(fetch(Task.from_command_line()))
