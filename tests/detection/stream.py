"""Drives a detector with counts from users who each speak once."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from monitor.adherence.signals import SIGNALS
from monitor.detection import Counts, Detector, Settings
from monitor.detection.gate import gate

HOUR, DAY = 60, 1440
START = 20_000 * DAY


@dataclass
class Serving:
    release: str
    utterances: float = 200  # a minute, on average
    rate: float = 0.01
    language: str = "de"
    script: str = "Latin"
    signals: dict = field(default_factory=dict)  # rates; 0.2% where not given
    eligible: float = 1.0  # the share of utterances whose users may still vote


def everywhere(release, languages, **how):
    return [Serving(release, language=language, **how) for language in languages]


class Stream:
    def __init__(self, seed=0, start=START, reload_every=None, **settings):
        self.settings = Settings(**settings)
        self.detector = Detector(self.settings)
        self.minute, self.reload_every = start, reload_every
        self.rng = np.random.default_rng(seed)
        self.hours = defaultdict(dict)
        self.resolved = []

    def run(self, minutes, *servings):
        for _ in range(minutes):
            self.step([row for serving in servings if (row := self.draw(serving))])
        return self

    def step(self, rows):
        self.detector.step(self.minute, rows, self.history)
        hour = self.hours[self.minute // HOUR]
        for row in rows:
            hour[row[:2]] = added(hour[row[:2]], row) if row[:2] in hour else row
        self.minute += 1
        if self.reload_every and self.minute % self.reload_every == 0:
            self.reload()

    def skip(self, minutes):
        self.minute += minutes
        return self

    def reload(self, **settings):
        self.settings = Settings(**settings) if settings else self.settings
        self.resolved += [alert for alert in self.detector.alerts() if alert.resolved_at is not None]
        self.detector = Detector.load(self.settings, self.detector.dump())
        return self

    def history(self, hour):
        return {then: list(self.hours[then].values()) for then in range(hour - 24, hour - 15 * 24, -24)}

    def draw(self, serving):
        heard, binomial = int(self.rng.poisson(serving.utterances)), self.rng.binomial
        if not heard:
            return None
        empty = binomial(heard, serving.signals.get("empty", 0.002))
        scored = heard - empty
        eligible = binomial(scored, serving.eligible)
        votes = binomial(eligible, serving.rate)
        violations = votes + binomial(scored - eligible, serving.rate)
        signals = [empty, *(binomial(scored, serving.signals.get(name, 0.002)) for name in SIGNALS[1:])]
        counts = scored, violations, eligible, votes, {serving.script: votes} if votes else {}
        return Counts(serving.language, serving.release, *counts, [heard] + [scored] * 4, signals)

    def alerts(self, severity=None):
        return [alert for alert in self.resolved + self.detector.alerts() if severity in (None, alert.severity)]

    def open(self):
        return [alert for alert in self.alerts() if alert.resolved_at is None]

    def standing(self, release, language=None):
        return next(row for row in self.detector.standings() if (row.release, row.language) == (release, language))

    def gate(self, release):
        return gate(release, self.detector.standings(), self.minute)


def added(one, other):
    scripts = {name: one[6].get(name, 0) + other[6].get(name, 0) for name in one[6] | other[6]}
    signals = ([a + b for a, b in zip(one[i], other[i], strict=True)] for i in (7, 8))
    return Counts(*one[:2], *(one[i] + other[i] for i in range(2, 6)), scripts, *signals)
