"""What one receiver is owed, given the stored alerts and what it has been told of them. Times are epoch seconds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from monitor.alerting.episodes import GOING_ON_SECONDS, Episode

CLAIM_SECONDS = 60  # for which a worker that has begun to send is left to finish
LATE_SECONDS = 45  # longer than Alertmanager's default group_wait, or a late alert would reach nobody
ECHO_SECONDS = 300  # for which a resolution is repeated, for replicas that missed it

# "late" is firing in Alertmanager for an alert that ended while Alertmanager was down.
State = Literal["owed", "firing", "late", "resolved", "dropped"]
# People and programs are told of each change once. Alertmanager is told the whole state, again and again.
Audience = Literal["people", "programs", "alertmanager"]

FINISHED: tuple[State, ...] = ("resolved", "dropped")
_SHOWING: tuple[State, ...] = ("firing", "late")


@dataclass(frozen=True)
class Delivery:
    """Where one alert stands with one receiver."""

    alert: str
    state: State
    at: int
    fired_at: int
    step: int = 0
    holder: int = 0

    def then(self, state: State, now: int, holder: int = 0) -> Delivery:
        return replace(self, state=state, at=now, step=self.step + 1, holder=holder)

    def claimed_by_another(self, worker: int, now: int) -> bool:
        return self.holder not in (0, worker) and now < self.at + CLAIM_SECONDS


@dataclass(frozen=True)
class Change:
    episode: Episode
    state: State
    silent: bool = False  # recorded, with nothing sent


def news(episodes: Sequence[Episode], told: Mapping[str, Delivery], now: int) -> list[Episode]:
    """The alerts to announce: those still going on, less those that another alert stands for."""
    firing = [episode for episode in episodes if episode.resolved_at is None]
    announced = {episode.labels: episode for episode in firing if episode.id in told}
    for episode in firing:
        if episode.last_evidence >= now - GOING_ON_SECONDS:
            announced.setdefault(episode.labels, episode)
    chosen = list(announced.values())
    return [episode for episode in chosen if episode.id not in told and not _outranked(episode, chosen)]


def changes(episodes: Sequence[Episode], told: Mapping[str, Delivery], audience: Audience, now: int) -> list[Change]:
    """What is left to tell, pages first and then in the order of firing."""
    known = [episode for episode in episodes if episode.id in told]
    found = []
    for episode in sorted(known, key=lambda episode: (episode.severity != "page", episode.fired_at)):
        state, outranked = told[episode.id].state, _outranked(episode, known)
        if state == "owed" and outranked:
            found.append(Change(episode, "dropped", silent=True))
        elif state == "owed" and episode.resolved_at is None:
            found.append(Change(episode, "firing"))
        elif state == "owed":
            found.append(Change(episode, "late" if audience == "alertmanager" else "resolved"))
        elif state in _SHOWING and episode.resolved_at is not None:
            if state == "late" and now < told[episode.id].at + LATE_SECONDS:
                continue
            succeeded = audience == "alertmanager" and _succeeded(episode, known, told)
            found.append(Change(episode, "resolved", silent=succeeded or (outranked and audience == "people")))
    return found


def standing(episodes: Sequence[Episode], told: Mapping[str, Delivery], now: int) -> list[tuple[Episode, int | None]]:
    """What to repeat to Alertmanager: for each set of labels one alert, and when it was resolved there, if it was."""
    latest: dict[object, tuple[Episode, int | None]] = {}
    known = [(episode, told[episode.id]) for episode in episodes if episode.id in told]
    for episode, delivery in known:
        if delivery.state == "resolved" and now < delivery.at + ECHO_SECONDS:
            latest[episode.labels] = episode, delivery.at
    latest |= {episode.labels: (episode, None) for episode, delivery in known if delivery.state in _SHOWING}
    return list(latest.values())


def settled(episodes: Sequence[Episode], told: Mapping[str, Delivery]) -> bool:
    """Whether the receiver knows all that it will be told until an alert changes."""
    states = [(told[episode.id].state, episode.resolved_at) for episode in episodes if episode.id in told]
    return all(state in FINISHED or (state == "firing" and resolved_at is None) for state, resolved_at in states)


def _outranked(episode: Episode, others: Sequence[Episode]) -> bool:
    """A warning and the page that it grew into end together."""
    page = replace(episode, severity="page").labels, episode.resolved_at
    return episode.severity == "warn" and any((other.labels, other.resolved_at) == page for other in others)


def _succeeded(episode: Episode, known: Sequence[Episode], told: Mapping[str, Delivery]) -> bool:
    """Alertmanager knows an alert by its labels, so resolving this one would resolve a later one too."""
    later = [other for other in known if other.labels == episode.labels and other.fired_at > episode.fired_at]
    return any(told[other.id].state not in FINISHED for other in later)
