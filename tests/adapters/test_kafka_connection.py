import asyncio
import random
import tracemalloc

import pytest
import uvloop
from aiokafka.conn import create_conn
from aiokafka.errors import KafkaConnectionError

from monitor.adapters.kafka.internals.connection import InPlace, Responses

SIZES = [0, 1, 100, 65_536, 300_000]


def listening(handle):
    responses = Responses(None, None, None)
    responses.handler = lambda: handle
    return responses


def deliver(responses, data, sizes=lambda: 1 << 30):
    left = memoryview(data)
    while left:
        buffer = responses.get_buffer(-1)
        count = min(len(buffer), len(left), sizes())
        assert count
        buffer[:count], left = left[:count], left[count:]
        responses.buffer_updated(count)


def framed(*bodies):
    return b"".join(len(body).to_bytes(4) + body for body in bodies)


@pytest.mark.parametrize("seed", range(20))
def test_responses_come_whole_and_in_order_however_they_are_cut(seed):
    chance, received = random.Random(seed), []
    sent = [chance.randbytes(size) for size in chance.choices(SIZES, k=30)]

    def handle(response):
        file = InPlace(response)
        received.append(file.read(3) + bytes(file.read(1 << 20)))

    deliver(listening(handle), framed(*sent), lambda: chance.choice([1, 2, 3, 500, 70_000, 1 << 30]))
    assert received == sent


def test_a_response_of_any_size_outlasts_the_next_and_leaves_no_large_buffer():
    received, sent = [], [random.Random(size).randbytes(size) for size in (20_000_000, 100, 4_000_000)]
    responses = listening(received.append)
    deliver(responses, framed(*sent))
    assert list(map(bytes, received)) == sent
    assert responses.get_buffer(-1).obj.nbytes < 100


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize(
    "answer",
    [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", framed(b"?"), framed(bytes(200_000))[:100_000]],
    ids=["nothing", "announces a gigabyte", "unreadable", "cut short"],
)
def test_a_server_that_is_no_broker_fails_the_connection(run, answer):
    async def respond(reader, writer):
        await reader.read(4)
        writer.write(answer)
        writer.close()

    async def connect():
        async with await asyncio.start_server(respond, "127.0.0.1", 0) as server:
            await create_conn(*server.sockets[0].getsockname(), request_timeout_ms=20_000)

    tracemalloc.start()
    try:
        with pytest.raises(KafkaConnectionError):
            run(connect())
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
