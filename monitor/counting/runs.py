"""Running totals within groups of a batch, without a loop over its entries."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class Runs:
    """The runs of equal values in a sorted column that is not empty."""

    def __init__(self, keys: Ints) -> None:
        begins = np.ones(keys.size, np.bool_)
        np.not_equal(keys[1:], keys[:-1], out=begins[1:])
        self.first = np.flatnonzero(begins)
        self.last = np.append(self.first[1:], keys.size) - 1
        self.of = begins.astype(np.int64).cumsum() - 1  # each entry's run

    def count(self, flags: NDArray[np.bool_]) -> Ints:
        """How many flags are set in each entry's run, up to and with the entry."""
        total = flags.astype(np.int64).cumsum()
        counted: Ints = total - (total[self.first] - flags[self.first])[self.of]
        return counted

    def bits_before(self, bits: NDArray[np.uint16]) -> NDArray[np.uint16]:
        """The union of the bits of the earlier entries of each entry's run."""
        seen = np.zeros_like(bits)
        same = self.of[1:] == self.of[:-1]
        seen[1:] = bits[:-1] * same
        reach = 1
        while same.any():  # `same`: is the entry `reach` places back in this run?
            seen[reach:] |= seen[:-reach] * same
            same = same[reach:] & same[:-reach]
            reach *= 2
        return seen


def stable_order(keys: Ints) -> Ints:
    """Like a stable argsort of small keys from 0, but several times faster."""
    width = keys.size.bit_length()
    packed = keys.astype(np.int64) << width | np.arange(keys.size)
    packed.sort()
    return packed & ((1 << width) - 1)


def rounds(users: Ints, day: Ints) -> Iterator[Ints]:
    """Split a batch so that a user has one day in each part, earliest day first.

    A part is positions in the batch: sorted by user, and within a user in the order given.
    """
    if users.size == 0:
        return
    earliest, latest = int(day.min()), int(day.max())
    if earliest == latest:
        yield stable_order(users)
        return
    keys = users * (latest - earliest + 1) + (day - earliest)
    order = stable_order(keys)
    new_day = np.diff(keys[order], prepend=-1) != 0
    turn = Runs(users[order]).count(new_day)
    yield from np.split(order[stable_order(turn)], np.bincount(turn).cumsum()[1:-1])
