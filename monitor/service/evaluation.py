"""Run the detector over stored counts.

Nothing is kept between passes. Each goes on from a stored checkpoint, so a restart or a new leader reaches the same
verdict, and records that come late are taken in by going back to an earlier checkpoint.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from monitor.adapters.store import alerts, evidence
from monitor.adapters.store.database import Database
from monitor.adapters.store.evidence import Checkpoint, Periods, Seen
from monitor.alerting.episodes import reconcile
from monitor.alerting.panel import History, Panel
from monitor.detection.counts import Counts
from monitor.detection.settings import Settings

LATE_HOURS = 48  # how far a live monitor goes back for late records
_LATE_SHARE = 0.02  # of a release's hour, below which late records are not worth going back for
_HOURS_AT_ONCE = 6
_HISTORY_DAYS = 14
_END_OF_TIME = 2**32 // 60 - 60


def evaluate(
    database: Database, settings: Settings, until: int | None = None, advance: Callable[[int], None] = lambda _: None
) -> None:
    """Evaluate the epoch minutes before `until`, or all that are stored. Records alerts and standings.

    A few records dated in the future wait for their time, or they could make a release look fresh, or gone.
    """
    stop = _END_OF_TIME if until is None else until
    if stop * 60 > time.time():
        stop = min(stop, evidence.horizon(database) or _END_OF_TIME)
    resumed = _resume_point(database, stop // 60, live=until is not None)
    state = "" if resumed is None else evidence.state(database, resumed)
    first_hour = resumed + 1 if state and resumed is not None else 0
    heard = evidence.heard(database, first_hour, -(-stop // 60))
    if not heard:
        return
    last_hour = max(heard)
    panel, history = Panel(settings, state), _history(database)
    standings, checkpoints, last_minute = panel.standings(), [], first_hour * 60 - 1
    for hour, minutes in _by_hour(database, list(heard), stop):
        for last_minute, rows in minutes.items():
            panel.step(last_minute, rows, history)
        recent = hour > last_hour - LATE_HOURS
        keep = recent or hour % 24 == 0
        if keep:
            standings |= panel.standings()
        if hour < (last_hour if until is None else stop // 60):  # the newest hour of a file may yet grow
            checkpoints.append(Checkpoint(hour, heard[hour], panel.dump() if keep else ""))
        advance(len(minutes))

    stored = [episode for episode in alerts.episodes(database, first_hour * 3600) if episode.release is not None]
    alerts.save_episodes(database, reconcile(stored, panel.episodes(), (last_minute + 1) * 60))
    alerts.save_standings(database, ((rule, standing) for (rule, *_), standing in standings.items()))
    evidence.save_checkpoints(database, checkpoints)  # last: a crash before this only repeats the work


def _resume_point(database: Database, hour: int, live: bool) -> int | None:
    """The last checkpoint before `hour` that no late records precede."""
    latest = evidence.last_checkpoint(database, hour)
    if latest is None:
        return None
    start = max(latest - LATE_HOURS, 0) if live else 0
    then = evidence.evaluated(database, start)
    for earlier, now in evidence.heard(database, start, latest + 1).items():
        if _grew(then.get(earlier, {}), now):
            return evidence.last_checkpoint(database, earlier)
    return latest


def _grew(then: Seen, now: Seen) -> bool:
    return any(records > then.get(release, 0) * (1 + _LATE_SHARE) for release, records in now.items())


def _by_hour(database: Database, hours: Sequence[int], stop: int) -> Iterator[tuple[int, Periods]]:
    for at in range(0, len(hours), _HOURS_AT_ONCE):
        some = hours[at : at + _HOURS_AT_ONCE]
        minutes = evidence.minutes(database, some[0] * 60, min((some[-1] + 1) * 60, stop))
        for hour in some:
            yield hour, {minute: rows for minute, rows in minutes.items() if minute // 60 == hour}


def _history(database: Database) -> History:
    @lru_cache(maxsize=2)
    def earlier_days(hour: int) -> Periods:
        return evidence.hours(database, [hour - 24 * days for days in range(1, _HISTORY_DAYS + 1)])

    @lru_cache(maxsize=4)
    def history(rule: str, hour: int) -> Mapping[int, Sequence[Counts]]:
        return {earlier: rows[rule] for earlier, rows in earlier_days(hour).items() if rule in rows}

    return history
