"""Where a batch's records lie in their stream."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from monitor.counting.runs import Ints, Runs, stable_order


@dataclass(frozen=True)
class Places:
    """An entry for each record. Partitions may take turns, but each one's offsets rise."""

    partitions: Ints
    offsets: Ints

    @classmethod
    def of(cls, spans: Iterable[tuple[int, Ints]]) -> Places:
        """From a partition and some of its offsets, at least once."""
        partitions, offsets = zip(*spans, strict=True)
        return cls(np.repeat(partitions, list(map(len, offsets))), np.concatenate(offsets))

    @cached_property
    def by_partition(self) -> dict[int, Ints]:
        """Each partition's positions in the batch, in order."""
        order = stable_order(self.partitions)
        first = Runs(self.partitions[order]).first
        return dict(zip(self.partitions[order[first]].tolist(), np.split(order, first[1:]), strict=True))
