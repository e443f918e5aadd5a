from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

from monitor.counting.voting import DAILY_CAP, Voters

TODAY = 20_800
ALL = 0b11111


def observe(voters, users, days, violation, scored=True, signals=0, examined=ALL):
    columns = np.broadcast_arrays(*map(np.atleast_1d, (users, days, scored, violation, examined, signals)))
    kinds = (np.int64, np.int64, bool, bool, np.uint8, np.uint8)
    return voters.observe(*(column.astype(kind) for column, kind in zip(columns, kinds, strict=True)))


def one_by_one(voters, days, violation=True):
    return [bool(observe(voters, 0, day, violation).eligible[0]) for day in days]


@dataclass
class User:
    """The rule as the docs state it, an utterance at a time."""

    day: int = TODAY
    n: int = 0
    v: int = 0
    past_n: float = 0
    past_v: float = 0
    signals: int = 0

    def observe(self, day, scored, violation, signals):
        while self.day < day:
            self.past_n, self.past_v = self.past_n * 6 / 7 + self.n, self.past_v * 6 / 7 + self.v
            self.day, self.n, self.v, self.signals = self.day + 1, 0, 0, 0
        habitual = self.past_v > 0.1 * (self.past_n + 10) + 1e-9
        eligible = scored and not self.v and self.n < 300 and not habitual
        open_signals = ALL & ~self.signals if self.n < 300 else 0
        self.n, self.v, self.signals = self.n + scored, self.v + (scored and violation), self.signals | signals
        return eligible, habitual, open_signals, self.past_n * 6 / 7 + self.n


def traffic(seed, size=12_000, days=9):
    rng = np.random.default_rng(seed)
    users = rng.zipf(1.4, size) % 200
    rate = rng.choice([0, 0.01, 0.5], 200)
    rate[1] = 0  # the busiest user reaches the cap
    signals = (rng.random(size) < 0.05) * rng.integers(0, 32, size)
    day = TODAY + np.sort(rng.integers(0, days, size))
    return users, day, rng.random(size) < rate[users], rng.random(size) < 0.95, signals


@pytest.mark.parametrize("batch", [7, 1000, 12_000])
def test_batches_of_any_size_follow_the_rule(batch):
    columns, people, voters = traffic(batch), defaultdict(User), Voters()
    expected = [people[u].observe(d, s, v, g) for u, d, v, s, g in zip(*(c.tolist() for c in columns), strict=True)]
    parts = [observe(voters, *(c[at : at + batch] for c in columns)) for at in range(0, 12_000, batch)]
    for i, field in enumerate(("eligible", "habitual", "signal_eligible", "utterances")):
        found = np.concatenate([getattr(part, field) for part in parts])
        np.testing.assert_allclose(found.astype(float), [row[i] for row in expected], rtol=1e-5, err_msg=field)


def test_shuffled_days_give_nobody_two_votes():
    columns, voters = traffic(1, days=25), Voters()
    order = np.random.default_rng(0).permutation(12_000)
    votes = []
    for at in np.split(order, 60):
        users, day, violation, scored, signals = (c[at] for c in columns)
        vote = observe(voters, users, day, violation, scored, signals).eligible & violation
        votes += zip(users[vote].tolist(), day[vote].tolist(), strict=True)
    assert len(votes) == len(set(votes)) > 100


def test_a_late_day_has_its_own_vote():
    voters = Voters()
    observe(voters, [0] * 100, TODAY - 5, False)
    assert one_by_one(voters, [TODAY, TODAY - 1, TODAY - 1, TODAY]) == [True, True, False, False]


def test_the_cap_and_the_signals_hold_across_midnight():
    voters = Voters()
    observe(voters, [0] * (DAILY_CAP - 1), TODAY, False, signals=0b1)
    observe(voters, 0, TODAY + 1, False)
    late = observe(voters, [0, 0], TODAY, False)
    assert late.eligible.tolist() == [True, False]
    assert late.signal_eligible.tolist() == [0b11110, 0]


@pytest.mark.parametrize("stray", [TODAY + 20, TODAY + 399, TODAY + 10**9, TODAY - 40, 0, -5])
def test_a_wrong_clock_neither_silences_a_user_nor_gives_a_second_vote(stray):
    voters = Voters()
    observe(voters, [0] * 50, TODAY - 1, False)
    assert one_by_one(voters, [TODAY]) == [True]
    observe(voters, 0, stray, False)
    assert one_by_one(voters, [TODAY, TODAY + 1, TODAY + 1]) == [False, True, False]


def test_a_day_too_old_is_not_eligible():
    assert one_by_one(Voters(), [TODAY, TODAY - 32], violation=False) == [True, False]


def test_a_far_future_timestamp_does_not_clear_a_habit():
    voters = Voters()
    observe(voters, [0] * 20, TODAY, True)
    observe(voters, 0, TODAY + 300, False)
    assert observe(voters, 0, TODAY + 1, False).habitual.all()


def test_only_examined_signals_are_eligible_and_empty_output_still_has_one():
    ballots = observe(Voters(), [0, 0], TODAY, False, scored=False, signals=0b1, examined=0b1)
    assert ballots.signal_eligible.tolist() == [1, 0]
    assert not ballots.eligible.any()


def test_after_a_restart_voters_stay_out_and_habits_stay():
    users, day, violation, scored, signals = traffic(3)
    first, second = Voters(), Voters()
    ballots = observe(first, users, day, violation, scored, signals)
    stored = violation & scored
    second.learn(users[stored], day[stored], np.ones(stored.sum(), np.int64), ballots.utterances[stored])
    everyone = np.arange(200)
    for when in (day[-1], day[-1] + 1):
        before, after = (observe(voters, everyone, when, False) for voters in (first, second))
        assert before.habitual.sum() > 20
        assert after.habitual[before.habitual].all()
        assert not after.eligible[~before.eligible & (everyone != 1)].any()
        assert after.eligible.sum() >= 0.9 * before.eligible.sum()


def test_a_busy_user_with_few_violations_is_not_habitual_after_a_restart():
    voters = Voters()
    voters.learn(np.array([0, 1]), np.array([TODAY] * 2), np.array([5, 5]), np.array([200, 8], np.float32))
    assert observe(voters, [0, 1], TODAY + 1, False).habitual.tolist() == [False, True]


def test_growing_keeps_the_state_in_about_24_bytes_a_user():
    voters = Voters()
    observe(voters, 3, TODAY, True)
    assert observe(voters, [999_999, 3], TODAY, True).eligible.tolist() == [True, False]
    assert voters.nbytes < 24.5 * 1_000_000


def test_an_empty_batch():
    assert observe(Voters(), [], TODAY, False).eligible.size == 0
