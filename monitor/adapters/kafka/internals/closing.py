"""Stop a client whatever state its broker is in."""

from __future__ import annotations

import asyncio

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

_CLOSE_SECONDS = 2


async def close(client: AIOKafkaConsumer | AIOKafkaProducer) -> None:
    """Stop a client, quickly and quietly. With the broker down, its own `stop` can hang or raise CancelledError."""
    if isinstance(client, AIOKafkaProducer):
        steps = [client.stop, client.client.close]
    else:
        steps = [client.stop, *([client._fetcher.close] if client._fetcher else []), client._client.close]
    for step in steps:
        task = asyncio.ensure_future(step())
        await asyncio.wait([task], timeout=_CLOSE_SECONDS)
        if task.done() and not task.cancelled() and not task.exception() and step == client.stop:
            return
        task.cancel()
