"""Seeded utterances, user by user: a stable release, and a canary that keeps the users it is given."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.detector.scenarios import HEALTHY, SCRIPT_SHARES, Fault, Scenario
from monitor.detection.counts import DAY, HOUR

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

TICKS = 3  # in a minute; the utterances of a session are one tick apart
SESSION = 4.0  # utterances, on average
VISITORS = 0.2  # of a day's users are never seen again
FOREIGN_RATE = 0.6  # of a bilingual user, and of anyone's session in another language
BILINGUAL, FOREIGN_SESSIONS = 0.4, 0.1  # their shares of all violations
# For each signal: the usual rate, the share of users who are prone to it, and their rate.
SIGNAL_HABITS = ((0.005, 0.003, 0.5), (0.05, 0.05, 0.8), (0.002, 0.002, 0.3), (0.001, 0.0, 0.0), (0.005, 0.02, 0.6))


@dataclass(frozen=True)
class People:
    regulars: int
    sessions: Floats  # a day
    rate: Floats
    place: Floats  # in the rollout: the canary takes those below its share
    language: Ints
    script: Ints  # of their everyday violations
    past_utterances: Ints  # in the week before the run
    past_violations: Ints


@dataclass(frozen=True)
class Traffic:
    """An entry for each utterance, in order of time."""

    scenario: Scenario
    people: People
    user: Ints
    minute: Ints
    canary: Bools
    violation: Bools
    script: Ints
    signals: NDArray[np.uint8]


def simulate(scenario: Scenario, seed: int | list[int], fault: Fault = HEALTHY) -> Traffic:
    rng = np.random.default_rng(seed)
    days = -(-scenario.end // DAY)
    people = _people(scenario, days, rng)
    volume, level = _time_of_day(scenario, days, rng)
    user, minute, abroad = _utterances(scenario, people, volume, days, rng)
    if scenario.speak_once:
        people, user = _strangers(people, user, rng), np.arange(user.size)

    share = np.zeros(scenario.end)
    for start, value in scenario.ramp:
        share[scenario.released + start :] = value
    canary = people.place[user] < share[minute]
    hazard = (-np.log1p(-people.rate)[user] - abroad * np.log1p(-FOREIGN_RATE)) * level[minute]
    luck = rng.standard_exponential(user.size)
    violation, script = luck < hazard, people.script[user]
    if fault.ratio != 1:
        hit = canary & (minute >= scenario.released + scenario.onset)
        if fault.languages is not None:
            hit &= people.language[user] < fault.languages
        extra = hit & ~violation & (luck < hazard * _hazard_factor(hazard, fault.ratio))
        violation |= extra
        if fault.script is not None:
            script[extra] = fault.script
    signals = _signals(people, user, rng) if scenario.signals else np.zeros(user.size, np.uint8)
    return Traffic(scenario, people, user, minute, canary, violation & (signals & 1 == 0), script, signals)


def _people(scenario: Scenario, days: int, rng: np.random.Generator) -> People:
    """Regulars, then each day's visitors, then the new accounts."""
    visitors = round(scenario.users * VISITORS)
    regulars = scenario.users - visitors
    count = regulars + visitors * days + scenario.accounts
    sessions, rate = np.full(count, scenario.utterances / _session(scenario)), np.full(count, scenario.rate)
    if scenario.clustered:
        sessions *= rng.lognormal(-(1.2**2) / 2, 1.2, count)
        rate *= (1 - BILINGUAL - FOREIGN_SESSIONS) * rng.standard_exponential(count)
        bilingual = rng.random(count) < scenario.rate * BILINGUAL / FOREIGN_RATE
        rate = np.where(bilingual, rng.uniform(0.3, 0.9, count), rate.clip(max=0.95))
    place = rng.random(count)
    accounts = slice(count - scenario.accounts, count)
    sessions[accounts], rate[accounts], place[accounts] = 0, scenario.account_rate, 0

    visits = rng.poisson(7 * sessions) * (np.arange(count) < regulars)
    spoken = visits + rng.negative_binomial(visits.clip(min=1), 1 / _session(scenario)) * (visits > 0)
    abroad = spoken * rng.binomial(visits, _foreign_share(scenario)) // visits.clip(min=1)
    violated = rng.binomial(spoken - abroad, rate) + rng.binomial(abroad, FOREIGN_RATE)
    sizes = np.ones(scenario.languages) if scenario.even else 1 / np.arange(1, scenario.languages + 1)
    language = rng.choice(scenario.languages, count, p=sizes / sizes.sum())
    script = rng.choice(len(SCRIPT_SHARES), count, p=SCRIPT_SHARES)
    return People(regulars, sessions, rate, place, language, script, spoken, violated)


def _strangers(people: People, user: Ints, rng: np.random.Generator) -> People:
    nothing = np.zeros(user.size, np.int64)
    rate, language, script = people.rate[user], people.language[user], people.script[user]
    return People(0, np.zeros(user.size), rate, rng.random(user.size), language, script, nothing, nothing)


def _time_of_day(scenario: Scenario, days: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The share of a day's sessions in each of its minutes, and the factor on the rate in each minute of the run."""
    if not scenario.diurnal:
        return np.full(DAY, 1 / DAY), np.ones(days * DAY)
    angle = 2 * np.pi * (np.arange(days * DAY) / DAY + rng.random())
    volume = 1 + 0.7 * np.sin(angle[:DAY])
    daily, hourly = (rng.normal(0, scenario.drift, days * DAY // span).repeat(span) for span in (DAY, HOUR))
    return volume / volume.sum(), (1 + 0.3 * np.cos(angle)) * np.exp(daily + hourly)


def _utterances(
    scenario: Scenario, people: People, volume: Floats, days: int, rng: np.random.Generator
) -> tuple[Ints, Ints, Bools]:
    """Each utterance's user and minute, and whether its session is in another language."""
    everyone = np.arange(people.rate.size)
    who = everyone.repeat(rng.poisson(people.sessions * np.where(everyone < people.regulars, days, 1)))
    visiting_day = (who - people.regulars) // (scenario.users - people.regulars)
    day = np.where(who < people.regulars, rng.integers(0, days, who.size), visiting_day)
    minute = rng.permutation(np.arange(DAY).repeat(rng.multinomial(who.size, volume)))
    start = (day * DAY + minute) * TICKS + rng.integers(0, TICKS, who.size)
    who, start = who[start < scenario.end * TICKS], start[start < scenario.end * TICKS]
    length = rng.geometric(1 / _session(scenario), who.size)
    tick = (start - (length.cumsum() - length)).repeat(length) + np.arange(length.sum())
    abroad = (rng.random(who.size) < _foreign_share(scenario)).repeat(length)

    beat = np.arange(2 * scenario.released, 2 * scenario.end) * TICKS // 2
    user = np.append(who.repeat(length), everyone[everyone.size - scenario.accounts :].repeat(beat.size))
    tick = np.append(tick, np.tile(beat, scenario.accounts))
    abroad = np.append(abroad, np.zeros(beat.size * scenario.accounts, bool))
    order = np.argsort(tick.astype(np.uint16), kind="stable")[: np.count_nonzero(tick < scenario.end * TICKS)]
    return user[order], tick[order] // TICKS, abroad[order]


def _hazard_factor(hazard: Floats, ratio: float) -> float:
    """What multiplies every utterance's hazard, for the mean violation rate to rise by `ratio`."""
    sample = hazard[:: max(hazard.size // 20_000, 1)]
    factors = ratio * np.geomspace(1, 8, 24)
    rises = [np.expm1(-factor * sample).mean() / np.expm1(-sample).mean() for factor in factors]
    return float(np.interp(ratio, rises, factors))


def _signals(people: People, user: Ints, rng: np.random.Generator) -> NDArray[np.uint8]:
    signals, count = np.zeros(user.size, np.uint8), people.rate.size
    for bit, (usual, prone, their_rate) in enumerate(SIGNAL_HABITS):
        rate = np.where(rng.random(count) < prone, their_rate, usual * rng.standard_exponential(count))
        signals |= (rng.random(user.size) < rate[user]).astype(np.uint8) << bit
    return np.where(signals & 1, 1, signals).astype(np.uint8)  # empty output shows nothing else


def _session(scenario: Scenario) -> float:
    return SESSION if scenario.clustered else 1.0


def _foreign_share(scenario: Scenario) -> float:
    return scenario.clustered * FOREIGN_SESSIONS * scenario.rate / FOREIGN_RATE
