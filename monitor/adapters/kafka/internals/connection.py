"""Receive a broker's responses straight into one buffer. asyncio's streams would copy each byte three times."""

from __future__ import annotations

import weakref
from asyncio import AbstractEventLoop, BufferedProtocol, Future, StreamReader
from collections.abc import Callable

from aiokafka.conn import AIOKafkaConnection

_SIZE_BYTES = 4  # before each response
_SMALL = 1 << 16  # bytes that cost little to keep

Handler = Callable[[memoryview], None]


class Responses(BufferedProtocol):
    """Hands each whole response to a handler, as a view that is good only until the handler returns."""

    def __init__(self, closed: Future[None], reader: StreamReader, loop: AbstractEventLoop) -> None:
        self._closed, self._reader = closed, reader
        self._buffer, self._filled = memoryview(bytearray(_SMALL)), 0
        self.handler: Callable[[], Handler | None] = lambda: None  # a weak reference

    def get_buffer(self, sizehint: int) -> memoryview:
        """It grows by what arrives, not by what is announced: a server that is no broker may announce gigabytes."""
        if self._filled == len(self._buffer):
            self._keep(0, 2 * self._filled)
        return self._buffer[self._filled :]

    def buffer_updated(self, nbytes: int) -> None:
        """An error here closes the connection."""
        self._filled += nbytes
        while (end := _SIZE_BYTES + int.from_bytes(self._buffer[:_SIZE_BYTES])) <= self._filled:
            if handle := self.handler():
                handle(self._buffer[_SIZE_BYTES:end])
            self._keep(end, len(self._buffer) if self._filled > _SMALL else _SMALL)  # a quiet connection shrinks

    def connection_lost(self, error: Exception | None) -> None:
        if error:
            self._reader.set_exception(error)
        else:
            self._reader.feed_eof()
        if not self._closed.cancelled():
            self._closed.set_result(None)

    def _keep(self, start: int, size: int) -> None:
        """Move what has arrived from `start` onwards to the front of a buffer of this size."""
        rest = self._buffer[start : self._filled]
        if size != len(self._buffer):
            self._buffer = memoryview(bytearray(size))
        self._buffer[: len(rest)], self._filled = rest, len(rest)


class Connection(AIOKafkaConnection):  # type: ignore[misc]
    """Its reading task gets no bytes, and so only waits for the connection to end."""

    def _create_reader_task(self) -> object:
        self._protocol.handler = weakref.WeakMethod(self._handle_frame)
        return super()._create_reader_task()


class InPlace:
    """Reads a response as a file. BytesIO would copy it first."""

    def __init__(self, response: memoryview) -> None:
        self._left = response

    def read(self, size: int) -> bytes:
        taken, self._left = self._left[:size], self._left[size:]
        return bytes(taken)
