"""Alerts on the monitor's own sight: when each holds, and the episodes that follow. Times are epoch seconds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from monitor.alerting.episodes import Episode, rfc3339

STOPPED, LAG, STALLED, LOST, BOUND = "events_stopped", "lag", "evaluation_stalled", "offsets_lost", "limit_reached"
LEAD_SECONDS = 1800
_ALIKE, _CHANCE_RECORDS = 0.1, 5  # a day with under this share of today's traffic, beyond chance, is no guide
_LOSS_SECONDS = 1800  # for which a loss is shown
_LINGERING = 0.2  # of its threshold: how far a figure must fall before its alert may resolve


@dataclass(frozen=True)
class Health:
    """The [health] table."""

    stopped_minutes: float = 5  # without a record, or without the broker
    stopped_records: float = 50  # that the silence would usually have held
    lag_minutes: float = 10
    stalled_minutes: float = 10
    jump: float = 0.05  # the least rise in the share of rejected or unscored records
    jump_records: float = 100
    clear_minutes: float = 5  # for which a condition must be gone before its alert resolves
    delivery_minutes: float = 2  # for which a receiver may fail before --until-caught-up or the heartbeat gives up

    def __post_init__(self) -> None:
        for field in fields(self):
            if not getattr(self, field.name) > 0:
                raise ValueError(f"{field.name} must be above 0")


@dataclass(frozen=True)
class Condition:
    kind: str
    severity: str
    since: int
    summary: str


@dataclass(frozen=True)
class Silence:
    """The time since the last event, and what it would usually have held."""

    since: int
    before: int  # records in the LEAD_SECONDS before it
    earlier_days: Sequence[tuple[int, int]]  # the records before and in the same hours of each

    def expected(self, now: int) -> float:
        """The quietest earlier day that began like this one sets it, so that nights and weekends are no outage."""
        alike = [during for before, during in self.earlier_days if before + _CHANCE_RECORDS >= self.before * _ALIKE]
        return min(alike, default=self.before * (now - self.since) / LEAD_SECONDS)


@dataclass(frozen=True)
class Backlog:
    since: int  # the oldest waiting record was there by then
    records: int
    growing: bool


def unreachable(since: int, problem: str, health: Health, now: int) -> Iterator[Condition]:
    if now - since >= health.stopped_minutes * 60:
        yield Condition(STOPPED, "page", since, f"No events can be read: {problem}.")


def stopped(arrived: int, silence: Silence | None, firing: bool, health: Health, now: int) -> Iterator[Condition]:
    """`arrived` is when the last record was stored. `silence` is None if there never was one."""
    if silence is None:
        yield Condition(STOPPED, "warn", arrived, "No event has ever been read from the topic.")
    elif firing or silence.expected(now) >= health.stopped_records:
        usual = f"about {silence.expected(now):,.0f} records would have been usual"
        yield Condition(STOPPED, "page", silence.since, f"No events since {rfc3339(silence.since)}; {usual}.")


def lagging(backlog: Backlog | None, firing: bool, health: Health, now: int) -> Iterator[Condition]:
    """`firing` says whether a page for lag is open, which lasts until the backlog is nearly gone."""
    if backlog and now - backlog.since >= health.lag_minutes * 60 * (_LINGERING if firing else 1):
        summary = (
            f"{backlog.records:,} records are waiting, some for {(now - backlog.since) // 60} minutes or more, "
            f"and the backlog is {'not shrinking' if backlog.growing else 'shrinking'}."
        )
        yield Condition(LAG, "page" if backlog.growing or firing else "warn", backlog.since, summary)


def stalled(since: int | None, firing: bool, health: Health, now: int) -> Iterator[Condition]:
    """`since` is when the detector last made progress, if it has work to do."""
    if since is not None and now - since >= health.stalled_minutes * 60 * (_LINGERING if firing else 1):
        summary = f"The detector has made no progress for {(now - since) // 60} minutes, so no regression can fire."
        yield Condition(STALLED, "page", since, summary)


def lost(offsets: int, at: int, episodes: Sequence[Episode], now: int) -> Iterator[Condition]:
    """`at` is when the latest loss was found. One that no alert has told of is news at any age."""
    told = max((episode.last_evidence + 60 for episode in episodes if episode.kind == LOST), default=0)
    if offsets and (at > now - _LOSS_SECONDS or at > told):
        summary = f"Kafka deleted {offsets:,} offsets in the last day before they were counted."
        yield Condition(LOST, "page", at, summary)


def bounded(limits: Sequence[str], now: int) -> Iterator[Condition]:
    if limits:
        summary = f"Records are past a bound of [limits], and are not monitored as they should be: {', '.join(limits)}."
        yield Condition(BOUND, "warn", now, summary)


def follow(firing: Sequence[Episode], conditions: Sequence[Condition], cleared: float, now: int) -> list[Episode]:
    """The episodes to write. One resolves if its condition last held before `cleared`."""
    minute = now - now % 60  # two leaders then write the same episode
    holding = {(condition.kind, condition.severity): condition for condition in conditions}
    changed = []
    for episode in firing:
        if condition := holding.get((episode.kind, episode.severity)):
            if minute > episode.last_evidence:
                changed.append(replace(episode, last_evidence=minute, summary=condition.summary))
        elif episode.last_evidence + 60 <= cleared:
            changed.append(replace(episode, resolved_at=now))
    known = {(episode.kind, episode.severity) for episode in firing}
    return changed + [
        Episode(*key, None, None, minute, None, min(condition.since, minute), minute, summary=condition.summary)
        for key, condition in holding.items()
        if key not in known
    ]
