"""One vote per user per day: which utterances the detector may count.

An utterance is eligible if, before its own verdict is read, its user has no violation that day, is under the
daily cap, and is not habitual. Nothing here knows the release, so no release is favoured.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.counting.ledger import FADE, LARGEST, Entries, Ledger, faded
from monitor.counting.runs import Runs, rounds

DAILY_CAP = 300  # eligible utterances of one user
HABITUAL_RATE = 0.1  # a user whose past rate is above this does not vote
GRACE = 10  # clean utterances that every user's past is credited with
_VIOLATION = np.uint16(1 << 8)  # carried beside the signals' eight bits


@dataclass(frozen=True)
class Ballots:
    """What a batch of utterances adds to the detector's input, an entry for each utterance."""

    eligible: NDArray[np.bool_]  # a vote is an eligible utterance that violates
    habitual: NDArray[np.bool_]
    signal_eligible: NDArray[np.uint8]  # a bit for each signal, as in the verdicts
    utterances: NDArray[np.float32]  # the user's count so far, today plus the faded past; stored with a violation


class Voters:
    """Per-user state. A user is a dense row number from 0, and the state grows to hold any row."""

    def __init__(self) -> None:
        self._ledger = Ledger()

    @property
    def nbytes(self) -> int:
        return self._ledger.nbytes

    def observe(
        self,
        users: NDArray[np.int64],
        day: NDArray[np.int64],
        scored: NDArray[np.bool_],
        violation: NDArray[np.bool_],
        examined: NDArray[np.uint8],
        signals: NDArray[np.uint8],
    ) -> Ballots:
        """Record utterances: a user's days earliest first, and each day in the order given.

        `examined` has a bit for each signal that was looked for. A day up to 31 days before the user's latest
        still gets its one vote (for signals, only the day before). An older one is not eligible, but turns the
        user back to it, so a wrong clock costs a user at most the rest of the day.
        """
        size = users.size
        ballots = Ballots(
            np.empty(size, np.bool_), np.empty(size, np.bool_), np.empty(size, np.uint8), np.empty(size, np.float32)
        )
        day = day.clip(0, LARGEST)
        marks = (signals & examined) | (violation & scored) * _VIOLATION
        for at in rounds(users, day):
            who = users[at]
            runs = Runs(who)
            who, when = who[runs.first], day[at[runs.first]]
            entries = self._ledger.read(who, when)
            part = _vote(entries, entries["day"] - when, runs, scored[at], marks[at])
            self._ledger.write(who, entries)
            ballots.eligible[at] = part.eligible
            ballots.habitual[at] = part.habitual
            ballots.signal_eligible[at] = part.signal_eligible
            ballots.utterances[at] = part.utterances
        np.bitwise_and(ballots.signal_eligible, examined, out=ballots.signal_eligible)
        return ballots

    def learn(
        self,
        users: NDArray[np.int64],
        day: NDArray[np.int64],
        violations: NDArray[np.int64],
        utterances: NDArray[np.float32],
    ) -> None:
        """Take in stored violations that this worker did not see: another worker's, or from before a restart.

        `violations` are added, so give each once. `utterances` is the largest count stored with them.
        """
        day = day.clip(0, LARGEST)
        for at in rounds(users, day):
            runs = Runs(users[at])
            who, when = users[at[runs.first]], day[at[runs.first]]
            entries = self._ledger.read(who, when)
            late = entries["day"] - when
            found = np.add.reduceat(violations[at].astype(np.int64), runs.first)
            stored = np.maximum.reduceat(utterances[at], runs.first)
            known = np.where(late == 0, _so_far(entries), entries["past_utterances"] / faded(np.maximum(late - 1, 0)))
            _add(entries, late, np.rint(np.maximum(stored - known, 0)).astype(np.int64), found)
            self._ledger.write(who, entries)


def _vote(
    entries: Entries, late: NDArray[np.int64], runs: Runs, scored: NDArray[np.bool_], marks: NDArray[np.uint16]
) -> Ballots:
    """Judge one day of each user, `late` days before the entry's own, and update the entries."""
    habitual = (entries["past_violations"] > HABITUAL_RATE * (entries["past_utterances"] + GRACE))[runs.of]
    spoken, spent = entries["utterances"].astype(np.int64), entries["signals"].astype(np.uint16)
    behind = np.flatnonzero(late)
    spoken[behind] = entries["late_utterances"][behind]
    spent[behind] = np.where(late[behind] == 1, entries["late_signals"][behind], 0xFF)
    spent |= (entries["voted"] >> late & 1).astype(np.uint16) * _VIOLATION

    nth = runs.count(scored)
    under_cap = spoken[runs.of] + nth - scored < DAILY_CAP
    seen = runs.bits_before(marks) | spent[runs.of]
    ballots = Ballots(
        eligible=scored & under_cap & ~habitual & (seen < _VIOLATION),
        habitual=habitual,
        signal_eligible=~seen.astype(np.uint8) * under_cap,
        utterances=_so_far(entries)[runs.of] + nth.astype(np.float32),
    )

    utterances, signals = nth[runs.last], (seen | marks)[runs.last].astype(np.uint8)
    entries["signals"] |= signals * (late == 0)
    entries["late_signals"][behind] |= signals[behind] * (late[behind] == 1)
    entries["late_utterances"][behind] = np.minimum(spoken[behind] + utterances[behind], LARGEST)
    _add(entries, late, utterances, np.bincount(runs.of[marks >= _VIOLATION], minlength=late.size))
    return ballots


def _so_far(entries: Entries) -> NDArray[np.float32]:
    count: NDArray[np.float32] = entries["past_utterances"] * FADE + entries["utterances"]
    return count


def _add(
    entries: Entries, late: NDArray[np.int64], utterances: NDArray[np.int64], violations: NDArray[np.int64]
) -> None:
    """Count utterances and violations on the entry's day, or in its past if they are late."""
    on_time, behind, voters = late == 0, np.flatnonzero(late), np.flatnonzero(violations)
    for field, count in (("utterances", utterances), ("violations", violations)):
        entries[field] = np.minimum(entries[field] + count * on_time, LARGEST)
        entries[f"past_{field}"][behind] += count[behind] * faded(late[behind] - 1)
    entries["voted"][voters] |= (1 << late[voters]).astype(np.uint32)
