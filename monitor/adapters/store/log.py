"""The log of commits, which makes each record count once. docs/design.md explains why it holds."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from itertools import accumulate, groupby

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from monitor.adapters.store.database import Database, race
from monitor.counting.counter import Violators
from monitor.counting.tally import Tally

Place = tuple[str, int]  # a stream and a partition
_REMEMBERED_DAYS = 28  # up to today, and as many again for stray timestamps in the future
_VIOLATIONS_AT_ONCE = 1_000_000

_VIOLATORS = """
SELECT user, intDiv(toInt64(time), 86400) AS day, toInt64(count()) AS found, max(user_utterances) AS utterances
FROM {source} AND user != 0 GROUP BY user, day ORDER BY day
"""
_OF_COMMITS = "logged_violations WHERE seq IN {commits:Array(UInt64)}"
_OF_DAYS = "violations WHERE time >= toDateTime({first:UInt32} * 86400) AND time < toDateTime({stop:UInt32} * 86400)"
_RECENT_DAYS = """
SELECT intDiv(toInt64(time), 86400) AS day, count() AS found FROM violations GROUP BY day ORDER BY day DESC
LIMIT {days:UInt32} BY day > toInt64(today())
"""


@dataclass(frozen=True)
class Range:
    """The offsets [start, next) of one partition, and how the partition stood after them."""

    stream: str
    partition: int
    start: int
    next: int
    lost: int = 0
    lag: int = 0
    event_time: int = 0  # epoch seconds
    idle: bool = False
    fingerprints: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))


@dataclass
class Commit:
    """Tallies and the ranges that they came from. Keep the object to try again after an error."""

    ranges: Sequence[Range]
    tallies: list[Tally]
    id: int = field(default_factory=lambda: secrets.randbits(63))


class Log:
    """One writer's view of the log. Not for two threads at once.

    It tells `learn` of violations that others stored, and calls `forget` when it has to start over.
    """

    def __init__(self, database: Database, learn: Callable[[Violators], None], forget: Callable[[], None]) -> None:
        self.positions: dict[Place, int] = {}  # the next offset to count
        self.shared = database.shared
        self._database = database
        self._learn, self._forget = learn, forget
        self._head: tuple[int, int] | None = None  # the last commit read: its number and id
        self._won = 0
        self._guard = ""

    def append(self, commit: Commit) -> bool:
        """Store a commit, unless some of its records have been counted already. Returns whether it is stored.

        After an error the commit may or may not be stored; a second call finds out.
        """
        if self.shared or self._head is None:
            self.catch_up(commit)
        while commit.ranges and self._won != commit.id:
            if any(self.positions.get((r.stream, r.partition), r.start) != r.start for r in commit.ranges):
                return False
            self._race_for_next(commit)
        return True

    def catch_up(self, pending: Commit | None = None) -> None:
        """Read the commits made since the last call. Votes in `pending` that others cast first are withdrawn."""
        seq, id_ = self._head or (0, 0)
        commits = self._database.rows(
            "SELECT seq, id, arrayZip(ranges.stream, ranges.partition, ranges.next) AS ends "
            "FROM commits WHERE seq >= {seq:UInt64} AND {loaded:Bool} ORDER BY seq",
            seq=seq,
            loaded=self._head is not None,
        )
        new = [commit for commit in commits if commit["seq"] > seq]
        unbroken = [commit["seq"] for commit in new] == list(range(seq + 1, seq + 1 + len(new)))
        if self._head is None or not unbroken or (seq and (not commits or commits[0]["id"] != id_)):
            self._load(pending)
            return
        if others := [commit["seq"] for commit in new if not pending or commit["id"] != pending.id]:
            self._take_in(self._violators(_OF_COMMITS, commits=others), pending)
        for commit in new:
            self.positions.update(((stream, number), next_) for stream, number, next_ in commit["ends"])
            self._head = commit["seq"], commit["id"]
            if pending and commit["id"] == pending.id:
                self._won = pending.id

    def _race_for_next(self, commit: Commit) -> None:
        assert self._head is not None
        before = self._head
        data = _encode(before[0] + 1, commit)

        def write(token: str) -> None:
            self._database.send(self._target(), data, "ArrowStream", {"insert_deduplication_token": token})

        def decided() -> bool:
            self.catch_up(commit)
            return self._head != before

        race(f"after {before[0]} {before[1]}", write, decided)

    def _target(self) -> str:
        """On a server the insert checks its own number, which stops a writer that slept past the tokens' window."""
        if not self.shared:
            return "commits"
        if not self._guard:
            columns = ", ".join(f"`{row['name']}` {row['type']}" for row in self._database.rows("DESCRIBE commits"))
            structure = columns.replace("'", "\\'")
            self._guard = (
                f"commits SELECT * REPLACE now() AS stored_at FROM input('{structure}') "
                "WHERE seq = (SELECT max(seq) + 1 FROM commits)"
            )
        return self._guard

    def _load(self, pending: Commit | None) -> None:
        """Start from the whole store: at first, and when the commit last read is no longer in the log."""
        last = self._database.rows("SELECT seq, id FROM commits ORDER BY seq DESC LIMIT 1")
        head = (last[0]["seq"], last[0]["id"]) if last else (0, 0)
        # These may be ahead of `head`. Reading on from `head` brings them to the same values.
        places = self._database.rows("SELECT stream, partition, max(next) AS next FROM ranges GROUP BY ALL")
        days = self._database.rows(_RECENT_DAYS, days=_REMEMBERED_DAYS)[::-1]
        self._forget()
        totals = accumulate(day["found"] for day in days)
        for _, batch in groupby(zip(totals, days, strict=True), lambda entry: entry[0] // _VIOLATIONS_AT_ONCE):
            numbers = [day["day"] for _, day in batch]
            self._take_in(self._violators(_OF_DAYS, first=numbers[0], stop=numbers[-1] + 1), pending)
        self.positions = {(place["stream"], place["partition"]): place["next"] for place in places}
        self._head = head

    def _violators(self, source: str, **parameters: object) -> Violators:
        data = self._database.read(_VIOLATORS.format(source=source), parameters, "RowBinary")
        rows = np.frombuffer(data, [("user", "<u8"), ("day", "<i8"), ("found", "<i8"), ("utterances", "<f4")])
        return Violators(*(rows[name].copy() for name in rows.dtype.names or ()))

    def _take_in(self, violators: Violators, pending: Commit | None) -> None:
        if violators.users.size:
            self._learn(violators)
            if pending:
                pending.tallies = [tally.without_votes_of(violators.users, violators.days) for tally in pending.tallies]


def _encode(seq: int, commit: Commit) -> bytes:
    """A commit as one Arrow row. One row cannot be split, so it is stored whole or not at all."""
    ranges = {column.name: pa.array([getattr(r, column.name) for r in commit.ranges]) for column in fields(Range)}
    flat = {f"ranges.{name}": column for name, column in ranges.items()}
    for group in ("counts", "violations") if commit.tallies else ():
        parts = [getattr(tally, group) for tally in commit.tallies]
        flat |= {f"{group}.{name}": pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}
    lists = {name: pa.ListArray.from_arrays([0, len(column)], column) for name, column in flat.items()}
    table = pa.table({"seq": [seq], "id": [commit.id], **lists})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return bytes(sink.getvalue().to_pybytes())
