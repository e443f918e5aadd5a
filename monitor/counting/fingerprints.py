"""Know a file by its content: each record gets a hash of all the records up to it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from siphashc import siphash


class Fingerprints:
    """Two files have equal fingerprints for as long as they hold the same records in the same order."""

    def __init__(self, key: bytes) -> None:
        self.count = 0
        self._key = key
        self._last = np.zeros(1, np.uint64)

    def extend(self, records: Sequence[bytes]) -> NDArray[np.uint64]:
        hashes = np.fromiter(map(siphash, repeat(self._key), records), np.uint64, len(records))
        weights = 2 * np.arange(self.count, self.count + len(records), dtype=np.uint64) + 1  # odd: no bit is lost
        fingerprints: NDArray[np.uint64] = np.cumsum(hashes * weights) + self._last
        self.count, self._last = self.count + len(records), fingerprints[-1:]
        return fingerprints
