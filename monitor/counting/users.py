"""Users as dense row numbers. A user is known only by a keyed hash of the id: the pseudonym."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from siphashc import siphash

NOBODY = 0  # the row of a user who is not held, and the pseudonym of an anonymous one
_FULLEST = 0.62  # share of slots in use at which the table doubles
_STEP = 1_000_000  # rows placed at a time while it doubles


class Users:
    """A hash table from pseudonym to row, worked a batch at a time. It takes about 16 bytes a user."""

    def __init__(self, secret: str, capacity: int) -> None:
        self.capacity = capacity
        self.count = 0
        self._key = hashlib.blake2b(secret.encode(), digest_size=16).digest()
        self._pseudonyms = np.zeros(capacity + 1, np.uint64)  # takes memory only as it fills
        self._slots = np.zeros(1024, np.int32)

    @property
    def full(self) -> bool:
        return self.count == self.capacity

    def pseudonyms(self, ids: Sequence[str]) -> NDArray[np.uint64]:
        hashed = np.fromiter(map(siphash, repeat(self._key), ids), np.uint64, len(ids))
        hashed[hashed == siphash(self._key, "")] = NOBODY
        return hashed

    def find(self, pseudonyms: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The row of each user, or NOBODY."""
        mask = self._slots.size - 1
        slots = pseudonyms.view(np.int64) & mask
        rows: NDArray[np.int64] = self._slots[slots].astype(np.int64)
        searching = np.flatnonzero((rows != NOBODY) & (self._pseudonyms[rows] != pseudonyms))
        while searching.size:
            slots[searching] = probed = (slots[searching] + 1) & mask
            rows[searching] = found = self._slots[probed]
            searching = searching[(found != NOBODY) & (self._pseudonyms[found] != pseudonyms[searching])]
        return rows

    def admit(self, pseudonyms: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The row of each user, made if there is none. Past the capacity a new user is NOBODY."""
        rows = self.find(pseudonyms)
        missing = np.flatnonzero((rows == NOBODY) & (pseudonyms != NOBODY))
        if missing.size and not self.full:
            new, order = np.unique(pseudonyms[missing], return_inverse=True)
            first, room = self.count + 1, min(new.size, self.capacity - self.count)
            self._pseudonyms[first : first + room] = new[:room]
            self.count += room
            rows[missing] = np.where(order < room, first + order, NOBODY)
            if self.count > _FULLEST * self._slots.size:
                self._slots = np.zeros(1 << int(self.count / _FULLEST).bit_length(), np.int32)
                first = 1
            for start in range(first, self.count + 1, _STEP):
                self._place(np.arange(start, min(start + _STEP, self.count + 1)))
        return rows

    def _place(self, rows: NDArray[np.int64]) -> None:
        mask = self._slots.size - 1
        slots = self._pseudonyms[rows].view(np.int64) & mask
        while rows.size:
            free = self._slots[slots] == NOBODY
            self._slots[slots[free]] = rows[free]  # of the rows that want one slot, one gets it
            left = self._slots[slots] != rows
            rows, slots = rows[left], (slots[left] + 1) & mask
