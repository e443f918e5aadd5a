"""Text that users choose, such as releases and labels, as a bounded set of small codes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

OTHER = "(other)"  # stands for every name past the bound


@dataclass(frozen=True)
class Coded:
    """A column of text: `names[codes[i]]` is the value of record i."""

    codes: NDArray[np.integer]
    names: Sequence[str]

    def take(self, records: NDArray[np.integer]) -> pa.Array:
        return pa.array(self.names, pa.string()).take(self.codes[records])


class Coder:
    """Builds a column from parts. Its names are in the order that they first came."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self._parts: list[NDArray[np.int32]] = []

    def add(self, values: Sequence[str]) -> None:
        self._parts.append(np.fromiter(map(self._codes.__getitem__, values), np.int32, len(values)))

    def column(self) -> Coded:
        return Coded(np.concatenate(self._parts), list(self._codes))


class Names:
    """Holds at most `capacity` names at once. A name keeps its place until it has been silent for a whole day."""

    def __init__(self, capacity: int, longest: int) -> None:
        self._longest = longest
        self._codes = {"": 0, OTHER: 1}
        self._names = ["", OTHER]
        self._last_day = np.zeros(capacity + len(self._names), np.int64)

    def encode(self, column: Coded, day: int) -> Coded:
        """Code a batch that was spoken on `day`. The codes hold until the next call."""
        self._last_day[[self._codes[name] for name in column.names if name in self._codes]] = day
        return Coded(np.array([self.admit(name, day) for name in column.names]).take(column.codes), self._names)

    def admit(self, name: str, day: int) -> int:
        if name in self._codes:
            return self._codes[name]
        if len(name) > self._longest:
            return self._codes[OTHER]
        if len(self._names) < self._last_day.size:
            code = len(self._names)
            self._names.append(name)
        else:
            code = 2 + int(self._last_day[2:].argmin())
            if self._last_day[code] >= day - 1:
                return self._codes[OTHER]
            del self._codes[self._names[code]]
            self._names[code] = name
        self._codes[name] = code
        self._last_day[code] = day
        return code
