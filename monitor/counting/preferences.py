"""Each user's language settings through time, so that an event is judged by those in force when it was spoken."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from monitor.counting.users import NOBODY
from monitor.records.batches import NO_TIME

NO_SETTINGS = -1
_ALWAYS = 1  # the start of a version that gives no time; 0 marks a user without any version
_VERSION = np.dtype([("since", np.int64), ("profile", np.int32)])


class Preferences:
    """A chain of versions for each user, newest first. The newest sits at the user's own row."""

    def __init__(self, capacity: int) -> None:
        self._versions = np.zeros(2 * capacity + 2, _VERSION)  # takes memory only as it fills
        self._since, self._profile = self._versions["since"], self._versions["profile"]
        self._earlier = np.zeros(self._versions.size, np.int32)  # apart, since most users have no earlier version
        self._spare = capacity + 1  # where the next superseded version goes

    def change(
        self, rows: NDArray[np.int64], profiles: NDArray[np.int32], stated: NDArray[np.int64], sent: NDArray[np.int64]
    ) -> None:
        """Apply changes in order. Each holds from its `stated` time.

        Without one, a user's first settings have always held, and a later change holds from when it was `sent`.
        With neither, it replaces the newest version.
        """
        later = np.ones(rows.size, np.bool_)
        _, first = np.unique(rows, return_index=True)
        first = first[(self._since[rows[first]] == 0) & (rows[first] != NOBODY)]
        self._since[rows[first]] = np.maximum(stated[first], _ALWAYS)
        self._profile[rows[first]] = profiles[first]
        later[first] = False
        later &= rows != NOBODY
        since = np.where(stated == NO_TIME, sent, stated)
        for change in zip(rows[later].tolist(), profiles[later].tolist(), since[later].tolist(), strict=True):
            self._insert(*change)

    def at(self, rows: NDArray[np.int64], ts: NDArray[np.int64]) -> NDArray[np.int32]:
        """The profile in force for each user at each time, or NO_SETTINGS."""
        versions = self._versions.take(rows)
        looking = np.flatnonzero(versions["since"] > np.maximum(ts, _ALWAYS))
        places = rows[looking]
        while looking.size:
            places = self._earlier[places].astype(np.int64)
            versions[looking] = self._versions.take(places)
            too_new = self._since[places] > np.maximum(ts[looking], _ALWAYS)
            looking, places = looking[too_new], places[too_new]
        return np.where(versions["since"] == 0, np.int32(NO_SETTINGS), versions["profile"])

    def _insert(self, at: int, profile: int, since: int) -> None:
        if since == NO_TIME or self._spare == self._versions.size:
            self._profile[at] = profile
            return
        since = max(since, _ALWAYS)
        while self._since[at] > since and self._earlier[at]:
            at = self._earlier[at]
        if self._since[at] == since:
            self._profile[at] = profile
            return
        if self._since[at] > since:
            self._versions[self._spare] = (since, profile)
        else:
            self._versions[self._spare], self._earlier[self._spare] = self._versions[at], self._earlier[at]
            self._versions[at] = (since, profile)
        self._earlier[at] = self._spare
        self._spare += 1
