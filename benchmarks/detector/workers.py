"""Simulated traffic through the product's voting: on one worker or several, with or without restarts."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from benchmarks.detector.traffic import Bools, Traffic
from monitor.adherence.signals import EMPTY, SIGNALS
from monitor.counting.voting import Voters
from monitor.detection.counts import DAY

FIRST_DAY = 20_000  # the epoch day on which every run starts
_ALL_SIGNALS = (1 << len(SIGNALS)) - 1
_BATCH_MINUTES = 120  # for a lone worker, whose votes do not depend on where batches end


@dataclass(frozen=True)
class Deployment:
    """Several workers each get a random part of every user's utterances, as on a topic not keyed by user.

    They learn of each other's violations when a minute ends. Until then each takes a user's vote, and the
    store withdraws all but the first.
    """

    workers: int = 1
    restart_every: int | None = None  # minutes; all workers at once, keeping only the stored violations
    withdraws: bool = True


ONE_WORKER = Deployment()


class _Run:
    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self.day = FIRST_DAY + traffic.minute // DAY
        self.scored = traffic.signals & EMPTY == 0
        self.examined = np.full(traffic.user.size, _ALL_SIGNALS, np.uint8)
        self.eligible = np.zeros(traffic.user.size, bool)
        self.signal_eligible = np.zeros(traffic.user.size, np.uint8)
        self.so_far = np.zeros(traffic.user.size, np.float32)

    def start(self, workers: int, stored_until: int | None) -> Voters:
        """A worker that saw its part of the week before, or one that restarts and reads the stored violations."""
        voters, people = Voters(), self.traffic.people
        known = np.flatnonzero(people.past_utterances if stored_until is None else people.past_violations)
        spoken = (people.past_utterances[known] / workers).astype(np.float32)
        voters.learn(known, np.full(known.size, FIRST_DAY - 1), people.past_violations[known], spoken)
        if stored_until is not None:
            self.teach(voters, np.flatnonzero(self.traffic.violation[:stored_until]))
        return voters

    def observe(self, voters: Voters, at: NDArray[np.intp]) -> None:
        traffic = self.traffic
        ballots = voters.observe(
            traffic.user[at],
            self.day[at],
            self.scored[at],
            traffic.violation[at],
            self.examined[at],
            traffic.signals[at],
        )
        self.eligible[at], self.signal_eligible[at] = ballots.eligible, ballots.signal_eligible
        self.so_far[at] = ballots.utterances

    def teach(self, voters: Voters, at: NDArray[np.intp]) -> None:
        if at.size:
            voters.learn(self.traffic.user[at], self.day[at], np.ones(at.size, np.int64), self.so_far[at])


def vote(traffic: Traffic, deployment: Deployment = ONE_WORKER) -> tuple[Bools, NDArray[np.uint8]]:
    """Which utterances are eligible, for violations and for each signal."""
    run, count, end = _Run(traffic), deployment.workers, traffic.scenario.end
    owner = np.random.default_rng(traffic.user.size).integers(0, count, traffic.user.size)
    every = deployment.restart_every
    restarts = set(range(traffic.user.size % every, end, every)) if every else set()
    minutes = sorted({*range(0, end, _BATCH_MINUTES if count == 1 else 1), *restarts, end})
    team = [run.start(count, None) for _ in range(count)]
    for minute, (first, stop) in zip(minutes, pairwise(np.searchsorted(traffic.minute, minutes)), strict=False):
        if minute in restarts:
            team = [run.start(count, first) for _ in range(count)]
        batch = np.arange(first, stop)
        for worker, voters in enumerate(team):
            run.observe(voters, batch[owner[first:stop] == worker])
        violations = batch[traffic.violation[first:stop]]
        for worker, voters in enumerate(team):
            run.teach(voters, violations[owner[violations] != worker])
    if deployment.withdraws and count > 1:
        votes = np.flatnonzero(run.eligible & traffic.violation)
        _, first_votes = np.unique(run.day[votes] * traffic.people.rate.size + traffic.user[votes], return_index=True)
        run.eligible[np.delete(votes, first_votes)] = False
    return run.eligible, run.signal_eligible
