"""Batches of records as columns. Every column of a batch has one entry for each record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tags = tuple[str, ...]
Headers = Sequence[tuple[str, bytes | None]]

NO_TIME = -1
_PART_RECORDS, _PART_BYTES = 1_500, 500_000
_SIZED_EVERY = 32  # records


class Fault(IntEnum):
    """Why a record holds no utterance. INTERIM is skipped and the rest are rejected, under the lower-case name."""

    NONE = 0
    INTERIM = 1
    NOT_JSON = 2
    MISSING_FIELD = 3
    WRONG_TYPE = 4
    BAD_TIMESTAMP = 5
    TOO_LARGE = 6
    TOO_DEEP = 7
    SCHEMA_REGISTRY = 8


@dataclass(frozen=True)
class Raw:
    """Records as Kafka or a file gave them. A file has no keys, headers or timestamps."""

    values: Sequence[bytes | None]
    timestamps: NDArray[np.int64] | None = None  # epoch milliseconds
    keys: Sequence[bytes | None] | None = None
    headers: Sequence[Headers] | None = None

    @classmethod
    def join(cls, parts: Sequence[Raw]) -> Raw:
        """At least one part, end to end. All come from one source."""
        if len(parts) == 1:
            return parts[0]
        times = [part.timestamps for part in parts if part.timestamps is not None]
        return cls(
            chained(part.values for part in parts),
            np.concatenate(times) if times else None,
            None if parts[0].keys is None else chained(part.keys for part in parts),
            None if parts[0].headers is None else chained(part.headers for part in parts),
        )

    def cut(self, part: slice) -> Raw:
        times = None if self.timestamps is None else self.timestamps[part]
        return Raw(self.values[part], times, self.keys and self.keys[part], self.headers and self.headers[part])

    def fullness(self) -> float:
        """About how many parts the records fill. A part stays in the processor's cache while its fields are read."""
        sizes = [len(value or b"") for value in self.values[::_SIZED_EVERY]]
        return len(self.values) * max(1 / _PART_RECORDS, sum(sizes) / (len(sizes) or 1) / _PART_BYTES)

    def parts(self, fullness: float) -> Iterator[tuple[slice, Raw]]:
        """The records in at least one part, given their `fullness`."""
        count = len(self.values)
        step = -(-count // max(int(fullness), 1)) or 1
        for start in range(0, count or 1, step):
            yield (part := slice(start, start + step)), self.cut(part)


@dataclass(frozen=True)
class Events:
    """Decoded events. An optional column is None when no record in the batch has it.

    A faulty record holds empty strings, and the Kafka timestamp or NO_TIME.
    """

    fault: NDArray[np.uint8]
    problems: dict[int, str]  # for each rejected record, what is wrong; it names fields and never quotes values
    ts: NDArray[np.int64]  # epoch milliseconds
    user_id: list[str]  # empty for an anonymous event
    release: list[str]
    text: list[str]
    event_id: list[str | None] | None
    languages: list[Tags | None] | None
    hint: list[Tags | None] | None
    detected_language: list[str | None] | None
    labels: dict[str, list[str]]  # a column for each configured label; empty where the event lacks it


@dataclass(frozen=True)
class Settings:
    """Decoded changes of settings. Records that are unreadable or change nothing are left out of the columns."""

    user_id: list[str]
    languages: list[Tags]  # empty for a delete
    ts: NDArray[np.int64]  # epoch milliseconds, or NO_TIME
    positions: NDArray[np.int64]  # of each change in the raw batch
    problems: dict[int, str]  # by position in the raw batch


class Unreadable(bytes):
    """What a file reader gives for a row that it could not turn into JSON. Decoders reject it with `problem`."""

    problem: str

    def __new__(cls, content: bytes, problem: str) -> Unreadable:
        self = super().__new__(cls, b"!" + content)
        self.problem = problem
        return self

    def __reduce__(self) -> tuple[type[Unreadable], tuple[bytes, str]]:
        return Unreadable, (self[1:], self.problem)


def chained(lists: Iterable[Sequence[Any] | None]) -> list[Any]:
    return reduce(iadd, lists, [])
