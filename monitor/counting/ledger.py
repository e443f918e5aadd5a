"""What is kept of each user for voting, in 24 bytes, and how it moves from day to day."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

FADE = 6 / 7  # what a day leaves of the past
WINDOW = 32  # days for which it is known whether a user has voted
EVERY_DAY = (1 << WINDOW) - 1
LARGEST = np.iinfo(np.uint16).max  # of an epoch day, and of a count in one day

ENTRY = np.dtype(
    [
        ("voted", np.uint32),  # bit i: there was a violation i days before `day`
        ("past_utterances", np.float32),
        ("past_violations", np.float32),
        ("day", np.uint16),
        ("left", np.uint16),  # the day that the entry stood at when it was last turned back
        ("utterances", np.uint16),
        ("violations", np.uint16),
        ("late_utterances", np.uint16),  # one count for all the days before `day`
        ("signals", np.uint8),
        ("late_signals", np.uint8),
    ]
)
_OPAQUE = np.dtype((np.void, ENTRY.itemsize))  # numpy copies these whole, and named fields one by one
_FADED = (FADE ** np.arange(WINDOW)).astype(np.float32)

Entries = NDArray[np.void]
Ints = NDArray[np.int64]


class Ledger:
    """An entry for each user. It grows in place, so memory never holds two copies."""

    def __init__(self) -> None:
        self._entries = np.zeros(0, _OPAQUE)

    @property
    def nbytes(self) -> int:
        return self._entries.nbytes

    def read(self, users: Ints, day: Ints) -> Entries:
        """Copies of the entries of distinct users in rising order, moved so that `day` is inside their window."""
        if users[-1] >= self._entries.size:
            needed = int(users[-1]) + 1
            self._entries.resize(needed + needed // 64, refcheck=False)
        entries = self._entries.take(users).view(ENTRY)
        ahead = day - entries["day"]
        moving = np.flatnonzero((ahead > 0) | (ahead <= -WINDOW))
        if moving.size:
            moved = entries.view(_OPAQUE).take(moving).view(ENTRY)
            _move(moved, day[moving], ahead[moving])
            entries.view(_OPAQUE).put(moving, moved.view(_OPAQUE))
        return entries

    def write(self, users: Ints, entries: Entries) -> None:
        self._entries.put(users, entries.view(_OPAQUE))


def faded(days: Ints) -> NDArray[np.float32]:
    """What is left of a count after some days, fewer than the window."""
    return _FADED[days]


def _move(entries: Entries, day: Ints, ahead: Ints) -> None:
    """Close each entry's day and open another.

    A leap past the window may be a wrong clock, so it costs the past only one day's fading. A leap back closes
    the day that it lands on, and a leap that returns closes the days that were left: either may hold a vote.
    """
    near = (ahead > 0) & (ahead < WINDOW)
    step = np.where(near, ahead, 1)
    fade = faded(step - 1)
    entries["past_utterances"] = (entries["past_utterances"] * FADE + entries["utterances"]) * fade
    entries["past_violations"] = (entries["past_violations"] * FADE + entries["violations"]) * fade
    entries["voted"] = (entries["voted"] << step) * near
    entries["late_utterances"] = entries["utterances"] * (ahead == 1)
    entries["late_signals"] = entries["signals"] * (ahead == 1)
    entries["utterances"] = entries["violations"] = entries["signals"] = 0

    since_left = day - entries["left"]
    back = ahead < 0
    unsure = np.flatnonzero(back | (~near & (np.abs(since_left) < WINDOW)))
    if unsure.size:
        open_days = np.where(back, 0, np.maximum(since_left, 0))[unsure]
        entries["voted"][unsure] = EVERY_DAY << open_days
        entries["signals"][unsure] = np.where(open_days == 0, 0xFF, 0)
        entries["late_signals"][unsure] = 0xFF
        entries["left"][back] = entries["day"][back]
    entries["day"] = day
