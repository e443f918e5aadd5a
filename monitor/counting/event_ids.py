"""Recognise a producer's retry: an event id that one partition has carried recently."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from monitor.counting.places import Places

_NOTHING = np.empty(0, np.int64)


def hash_ids(ids: Sequence[str | None]) -> NDArray[np.int64]:
    """A 64-bit hash of each id, valid in this process alone, and 0 where there is no id."""
    hashed = np.fromiter(map(hash, ids), np.int64, len(ids))
    hashed[(hashed == hash(None)) | (hashed == hash(""))] = 0
    return hashed


def window_start(offset: int, window: int) -> int:
    """The earliest offset whose id the record at `offset` is compared with."""
    return max(offset // window - 1, 0) * window


class RecentIds:
    """The ids of one partition's last `window` to `2 * window` offsets.

    The window moves in whole steps of offsets, so a verdict does not depend on how records were batched or on who
    reads them.
    """

    def __init__(self, window: int) -> None:
        self._window = window
        self._step = -1
        self._current = self._previous = _NOTHING  # each sorted

    def repeats(self, offsets: NDArray[np.int64], ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Remember hashed ids at rising offsets, and say which of them were seen before."""
        steps = offsets // self._window
        cuts = (np.flatnonzero(steps[1:] != steps[:-1]) + 1).tolist()
        repeated = np.zeros(ids.size, np.bool_)
        for start, stop in zip([0, *cuts], [*cuts, ids.size], strict=True):
            repeated[start:stop] = self._repeats_in_step(int(steps[start]), ids[start:stop])
        return repeated

    def _repeats_in_step(self, step: int, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        if step != self._step:
            self._previous = self._current if step == self._step + 1 else _NOTHING
            self._step, self._current = step, _NOTHING
        new = np.sort(ids[ids != 0])
        known = new[_among(new, self._current) | _among(new, self._previous)]
        self._current = np.sort(np.concatenate([self._current, new]), kind="stable")  # merges the two sorted runs
        repeated = np.zeros(ids.size, np.bool_)
        if known.size or (new[1:] == new[:-1]).any():
            repeated[ids != 0] = True
            repeated[np.unique(ids, return_index=True)[1]] = False
            repeated |= np.isin(ids, known)
        return repeated


Windows = Mapping[int, RecentIds]  # by partition


def repeats(ids: NDArray[np.int64], places: Places, windows: Windows) -> NDArray[np.bool_]:
    """Remember a batch's hashed ids, and say which were seen before."""
    repeated = np.zeros(ids.size, np.bool_)
    if ids.any():
        for partition, at in places.by_partition.items():
            repeated[at] = windows[partition].repeats(places.offsets[at], ids[at])
    return repeated


def _among(values: NDArray[np.int64], ordered: NDArray[np.int64]) -> NDArray[np.bool_]:
    if not ordered.size:
        return np.zeros(values.size, np.bool_)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, values), mode="clip") == values
    return found
