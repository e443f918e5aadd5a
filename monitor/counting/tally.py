"""Sum records into the rows that are stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from monitor.adherence.signals import SIGNALS

DAY_SECONDS = 86_400
Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class Tally:
    """What one batch adds to the store. The columns are those of `counts` and `violations` in the log."""

    counts: Columns
    violations: Columns
    count_of: NDArray[np.int32]  # for each violation, its row in `counts`

    @property
    def rows(self) -> int:
        return len(self.counts["records"]) + self.count_of.size

    def without_votes_of(self, users: NDArray[np.uint64], days: NDArray[np.int64]) -> Tally:
        """Withdraw the votes of users who, as it turns out, had already violated on that day at another worker."""
        vote = self.violations["vote"].to_numpy(zero_copy_only=False)
        mine = _user_days(self.violations["user"].to_numpy(), self.violations["time"].to_numpy() // DAY_SECONDS)
        second = vote & np.isin(mine, _user_days(users, days))
        eligible = self.counts["eligible"].to_numpy()
        eligible = eligible - np.bincount(self.count_of[second], minlength=eligible.size)
        return Tally(
            self.counts | {"eligible": pa.array(eligible)},
            self.violations | {"vote": pa.array(vote & ~second)},
            self.count_of,
        )

    def by_reason(self) -> Counter[str]:
        """How many records ended with each reason. Scored ones have none."""
        reasons = self.counts["reason"].dictionary_encode()
        sums = np.bincount(reasons.indices.to_numpy(), self.counts["records"].to_numpy())
        return Counter(dict(zip(reasons.dictionary.to_pylist(), map(int, sums), strict=True)))


class Groups:
    """Records grouped by equal codes in every given column."""

    def __init__(self, columns: Sequence[NDArray[np.integer]]) -> None:
        key, span = np.zeros(columns[0].size, np.int64), 1
        for column in columns:
            low = int(column.min())
            width = int(column.max()) - low + 1
            if span * width >= 1 << 63:
                key, span = _dense(key).astype(np.int64), key.size
            if width > 1:
                key *= width
                key += column - low
                span *= width
        self.of = _dense(key)
        self.count = int(self.of.max()) + 1
        self.sample = np.empty(self.count, np.int64)  # one record of each group
        self.sample[self.of] = np.arange(key.size)

    def sum(self, flags: NDArray[np.bool_] | slice) -> pa.Array:
        return pa.array(np.bincount(self.of[flags], minlength=self.count))

    def sum_signals(self, masks: NDArray[np.uint8]) -> pa.Array:
        """For each group, a list of how many masks have each signal's bit."""
        width = len(SIGNALS)
        bits = np.arange(1 << width)[:, None] >> np.arange(width) & 1
        cells = self.of.astype(np.int64) << width | masks & (1 << width) - 1
        by_mask = np.bincount(cells, minlength=self.count << width).reshape(self.count, -1)
        return pa.FixedSizeListArray.from_arrays((by_mask @ bits).ravel(), width)


def _dense(key: NDArray[np.int64]) -> NDArray[np.int32]:
    indices: NDArray[np.int32] = pc.dictionary_encode(key).indices.to_numpy()
    return indices


def _user_days(users: NDArray[np.uint64], days: NDArray[np.int64]) -> NDArray[np.uint64]:
    return users + days.astype(np.uint64)  # pseudonyms are random, so sums collide no more often than they do
