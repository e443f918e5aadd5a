"""Batches of records as columns. Every column of a batch has one entry for each record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Tags = tuple[str, ...]
Headers = Sequence[tuple[str, bytes | None]]

NO_TIME = -1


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
