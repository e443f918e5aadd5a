"""Kafka's records as columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.adapters.kafka.failures import kafka_errors
from monitor.records.batches import NO_TIME, Raw

_PART_RECORDS = 256  # split off at a time, so that the caller finds them in the processor's cache


@dataclass(frozen=True)
class Wanted:
    """The parts of a record that cost something to keep."""

    keys: bool = True
    headers: bool = True


@dataclass(frozen=True)
class Records:
    """Records of one partition, in order."""

    offsets: NDArray[np.int64]
    raw: Raw

    @classmethod
    def of(cls, parsed: Sequence[Any], wanted: Wanted) -> Records:
        """From aiokafka's parsed records."""
        first, last = (parsed[0].offset, parsed[-1].offset) if parsed else (0, -1)
        unbroken = last - first + 1 == len(parsed)
        raw = Raw(
            [record.value for record in parsed],
            np.array([NO_TIME if (time := record.timestamp) is None else time for record in parsed], np.int64),
            [record.key for record in parsed] if wanted.keys else None,
            [record.headers for record in parsed] if wanted.headers else None,
        )
        return cls(np.arange(first, last + 1) if unbroken else np.array([record.offset for record in parsed]), raw)

    @classmethod
    def join(cls, parts: Sequence[Records]) -> Records:
        """At least one part, end to end."""
        return cls(np.concatenate([part.offsets for part in parts]), Raw.join([part.raw for part in parts]))

    def __len__(self) -> int:
        return self.offsets.size

    def within(self, start: int, stop: int) -> Records:
        """Those at offsets [start, stop)."""
        if not self or (start <= self.offsets[0] and self.offsets[-1] < stop):
            return self
        part = slice(*self.offsets.searchsorted([start, stop]))
        return Records(self.offsets[part], self.raw.cut(part))


@dataclass(frozen=True)
class Fetched:
    """The committed records among one partition's offsets [start, next), still as they were sent."""

    start: int
    next: int
    count: int  # at most
    size: int  # bytes; a fetch's last piece has them all
    _batches: list[Any]
    _wanted: Wanted

    def parts(self) -> Iterator[Records]:
        """The records, in at least one part. They can be read only once."""
        parsed, taken = chain.from_iterable(self._batches), _PART_RECORDS
        with kafka_errors():
            while taken == _PART_RECORDS:
                records = Records.of(list(islice(parsed, _PART_RECORDS)), self._wanted)
                taken = len(records)
                yield records.within(self.start, self.next)  # the first batch may begin before `start`
