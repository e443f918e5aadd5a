"""The one reader of users' files: JSON Lines, CSV, TSV or Parquet, gzipped or not, from a path or standard input.

The content says what a file is, never its name.
"""

from __future__ import annotations

import gzip
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

import orjson

from monitor.adapters.file_csv import csv_batches, find_header
from monitor.adapters.file_lines import Batch, Lines, Rewound, blocks, split_lines
from monitor.errors import InputError
from monitor.limits import Limits
from monitor.records.parsing import parse

_DEFAULT_LIMITS = Limits()
_CHUNK_BYTES = 32 * 2**20
_MAGIC_BYTES = 8
_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"Obj\x01": "an Avro file",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
    b"\xff\xfe\x00\x00": "UTF-32 text",
}
_JSON_LINE = re.compile(rb'\{\s*"[^"]+"\s*:[^\t]*\}$')
_JSON_DOCUMENT = re.compile(rb'\[\s*(\{|\]?$)|\{\s*\n\s*"')


@dataclass(frozen=True)
class Chunk:
    values: list[bytes]  # each record as one JSON object, unless it is unreadable
    lines: Sequence[int]  # where each starts, from 1; in Parquet, the row's number


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, Any] | None  # None if there is a problem
    problem: str | None


def read_chunks(
    path: str, required: Sequence[str] = (), size: int = 20_000, limits: Limits = _DEFAULT_LIMITS
) -> Iterator[Chunk]:
    """A file's records, at most `size` at a time. "-" is standard input.

    A CSV file's header is the first row with the `required` names. A line past `limits.record_bytes` is cut just
    past it, so decoders reject it. A problem with the whole file raises InputError.
    """
    name = "standard input" if path == "-" else path
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            yield from _chunks(_batches(stream, required, limits.record_bytes), size)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name}: the gzip data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read_rows(path: str, required: Sequence[str] = (), limits: Limits = _DEFAULT_LIMITS) -> Iterator[Row]:
    """A file's records one by one. A row that is unreadable or lacks a `required` field has a problem instead."""
    for chunk in read_chunks(path, required, size=2_000, limits=limits):
        records, rejected = parse(chunk.values, _object, limits, blank={})
        for index, (line, record) in enumerate(zip(chunk.lines, records, strict=True)):
            if index in rejected:
                yield Row(line, None, rejected[index][1])
            elif missing := [name for name in required if record.get(name) is None]:
                yield Row(line, None, f"the field '{missing[0]}' is missing")
            else:
                yield Row(line, record, None)


def _object(value: bytes) -> dict[str, Any]:
    record = orjson.loads(memoryview(value))
    if not isinstance(record, dict):
        raise ValueError("not an object")
    return record


def _batches(stream: IO[bytes], required: Sequence[str], limit: int) -> Iterator[Batch]:
    magic = stream.read(_MAGIC_BYTES)
    seekable = stream.seekable()
    if magic.startswith(_GZIP):
        stream, seekable = gzip.GzipFile(fileobj=Rewound(magic, stream)), False  # type: ignore[assignment]
        magic = stream.read(_MAGIC_BYTES)
    if magic.startswith(_PARQUET):
        from monitor.adapters.file_parquet import parquet_batches

        return parquet_batches(stream if seekable else Rewound(magic, stream), required)  # type: ignore[arg-type]
    for start, kind in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"this is {kind}; give JSON Lines or CSV in UTF-8, or Parquet, plain or gzipped")
    return _text_batches(split_lines(blocks(magic, stream), limit), required, limit)


def _text_batches(groups: Iterator[Lines], required: Sequence[str], limit: int) -> Iterator[Batch]:
    head: Lines = []
    skipped = 0
    for head in groups:
        if any(map(bytes.strip, head)):
            break
        skipped += len(head)
    groups = chain([head], groups)
    filled = [line for line in map(bytes.strip, head) if line]
    if filled and (_JSON_DOCUMENT.match(filled[0]) or _JSON_DOCUMENT.match(b"\n".join(filled[:2]))):
        raise InputError("this is a JSON document, not JSON Lines; write one object a line, as jq -c does")
    if not filled or filled[0].startswith(b"{") or any(map(_JSON_LINE.match, filled)):  # the first may be damaged
        return _json_batches(groups, skipped, limit)
    return csv_batches(groups, find_header(head, required), skipped, limit)


def _json_batches(groups: Iterable[Lines], before: int, limit: int) -> Iterator[Batch]:
    for lines in groups:
        numbers: Sequence[int] = range(before + 1, before + 1 + len(lines))
        before += len(lines)
        if not all(map(bytes.strip, lines)):
            numbers = [number for number, line in zip(numbers, lines, strict=True) if line.strip() or len(line) > limit]
            lines = [line for line in lines if line.strip() or len(line) > limit]
        yield lines, numbers


def _chunks(batches: Iterable[Batch], size: int) -> Iterator[Chunk]:
    values: list[bytes] = []
    lines: list[int] = []
    held = 0
    for more, numbers in batches:
        values += more
        lines += numbers
        held += sum(map(len, more))
        ready = len(values) if held > _CHUNK_BYTES else len(values) - len(values) % size
        for start in range(0, ready, size):
            yield Chunk(values[start : start + size], lines[start : start + size])
        if ready:
            values, lines = values[ready:], lines[ready:]
            held = sum(map(len, values))
    if values:
        yield Chunk(values, lines)
