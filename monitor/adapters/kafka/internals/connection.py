"""Receive a broker's responses where they will be read. asyncio's streams would copy each byte three times."""

from __future__ import annotations

import weakref
from asyncio import AbstractEventLoop, BufferedProtocol, Future, StreamReader
from collections.abc import Callable

import numpy as np
from aiokafka.conn import AIOKafkaConnection
from aiokafka.protocol.fetch import FetchRequest

_SIZE_BYTES = 4  # before each response
_TRUSTED_BYTES = 9_000_000  # a server that is no broker may announce gigabytes; beyond this, a buffer grows as it fills
_LONGEST_STRING = 2**15 - 1

Handler = Callable[[memoryview], None]


class Responses(BufferedProtocol):
    """Gives each response a buffer of its own, and hands that to a handler when it is full."""

    _buffer: memoryview

    def __init__(self, closed: Future[None], reader: StreamReader, loop: AbstractEventLoop) -> None:
        self._closed, self._reader = closed, reader
        self.handler: Callable[[], Handler | None] = lambda: None  # a weak reference
        self._expect(_SIZE_BYTES, is_size=True)

    def get_buffer(self, sizehint: int) -> memoryview:
        if self._filled == len(self._buffer):
            self._buffer = np.resize(self._buffer, min(2 * self._filled, self._size)).data
        return self._buffer[self._filled :]

    def buffer_updated(self, nbytes: int) -> None:
        """An error here closes the connection."""
        self._filled += nbytes
        if self._is_size and self._filled == self._size:
            self._expect(int.from_bytes(self._buffer), is_size=False)
        if self._filled == self._size:
            if handle := self.handler():
                handle(self._buffer)
            self._expect(_SIZE_BYTES, is_size=True)

    def connection_lost(self, error: Exception | None) -> None:
        if error:
            self._reader.set_exception(error)
        else:
            self._reader.feed_eof()
        if not self._closed.cancelled():
            self._closed.set_result(None)

    def _expect(self, size: int, *, is_size: bool) -> None:
        self._size, self._is_size, self._filled = size, is_size, 0
        self._buffer = np.empty(min(size, _TRUSTED_BYTES), np.uint8).data  # a bytearray would be zeroed


class Connection(AIOKafkaConnection):  # type: ignore[misc]
    """Its reading task gets no bytes, and so only waits for the connection to end."""

    def _create_reader_task(self) -> object:
        self._protocol.handler = weakref.WeakMethod(self._handle_response)
        return super()._create_reader_task()

    def _handle_response(self, response: memoryview) -> None:
        _, request, _ = self._requests[0]
        self._handle_frame(response if request and request.API_KEY == FetchRequest.API_KEY else bytes(response))


class InPlace:
    """Reads a response as a file. From a view, what is too long for a string stays a view: a fetch's records."""

    def __init__(self, response: bytes | memoryview) -> None:
        self._response, self._at = response, 0

    def read(self, size: int) -> bytes | memoryview:
        taken = self._response[self._at : self._at + size]
        self._at += size
        return taken if size > _LONGEST_STRING else bytes(taken)
