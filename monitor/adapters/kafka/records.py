"""Kafka's records as columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.records.batches import Headers, Raw

T = TypeVar("T")


@dataclass(frozen=True)
class Wanted:
    """The parts of a record that cost something to keep."""

    keys: bool = True
    headers: bool = True


@dataclass(frozen=True)
class Records:
    """Records of one partition, in order."""

    offsets: NDArray[np.int64]
    timestamps: NDArray[np.int64]
    values: list[bytes | None]
    keys: list[bytes | None] | None
    headers: list[Headers] | None

    @classmethod
    def of(cls, parsed: Sequence[Any], wanted: Wanted) -> Records:
        """From aiokafka's parsed records."""
        first, last = (parsed[0].offset, parsed[-1].offset) if parsed else (0, -1)
        unbroken = last - first + 1 == len(parsed)
        return cls(
            np.arange(first, last + 1) if unbroken else np.array([record.offset for record in parsed]),
            np.array([record.timestamp for record in parsed], np.int64),
            [record.value for record in parsed],
            [record.key for record in parsed] if wanted.keys else None,
            [record.headers for record in parsed] if wanted.headers else None,
        )

    @classmethod
    def join(cls, parts: Sequence[Records]) -> Records:
        """At least one part, end to end."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.offsets for part in parts]),
            np.concatenate([part.timestamps for part in parts]),
            _chained(part.values for part in parts),
            None if parts[0].keys is None else _chained(part.keys for part in parts),
            None if parts[0].headers is None else _chained(part.headers for part in parts),
        )

    def __len__(self) -> int:
        return len(self.values)

    def within(self, start: int, stop: int) -> Records:
        """Those at offsets [start, stop)."""
        if not self or (start <= self.offsets[0] and self.offsets[-1] < stop):
            return self
        part = slice(*self.offsets.searchsorted([start, stop]))
        keys, headers = self.keys and self.keys[part], self.headers and self.headers[part]
        return Records(self.offsets[part], self.timestamps[part], self.values[part], keys, headers)

    @property
    def raw(self) -> Raw:
        return Raw(self.values, self.timestamps, self.keys, self.headers)


def _chained(lists: Iterable[list[T] | None]) -> list[T]:
    return reduce(iadd, lists, [])
