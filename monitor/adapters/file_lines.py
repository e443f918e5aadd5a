"""A stream of bytes as lines, in bounded memory."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO

Lines = list[bytes]
Batch = tuple[list[bytes], Sequence[int]]  # records, and the line of each

_BLOCK_BYTES = 2**18


class Rewound(io.BufferedIOBase):
    """A stream with the bytes that were read from its start put back, as a pipe cannot seek."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def read(self, size: int | None = -1) -> bytes:
        start = self._start.read(size)
        return start + self._rest.read(-1 if size is None or size < 0 else size - len(start))


def blocks(start: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    """Text as blocks of UTF-8. Only a byte-order mark says that it is UTF-16."""
    read = partial(rest.read, _BLOCK_BYTES)
    raw = chain([start + read()], iter(read, b""))
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return map(str.encode, codecs.iterdecode(raw, "utf-16", "replace"))
    return raw


def split_lines(text: Iterable[bytes], limit: int) -> Iterator[Lines]:
    """Groups of lines, without their endings or a byte-order mark. A line past `limit` keeps `limit + 1` bytes."""
    unfinished, after_return = b"", False
    for block in text:
        data = unfinished + (block.removeprefix(b"\n") if after_return else block)
        after_return = data.endswith(b"\r")
        lines = data.splitlines()
        unfinished = lines.pop() if lines and not data.endswith((b"\n", b"\r")) else b""
        unfinished = unfinished[: limit + 1 + len(codecs.BOM_UTF8)]
        if lines:
            yield _trimmed(lines, limit) if len(data) > limit or codecs.BOM_UTF8 in data else lines
    if unfinished:
        yield _trimmed([unfinished], limit)


def _trimmed(lines: Lines, limit: int) -> Lines:
    """Any line may start with a byte-order mark, in files that were joined."""
    return [line.removeprefix(codecs.BOM_UTF8)[: limit + 1] for line in lines]
