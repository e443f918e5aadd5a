"""The benchmark, small and with fixed seeds: enough to catch a detector that has gone noisy or slow."""

from dataclasses import replace

import numpy as np

from benchmarks.detector import experiments, scenarios
from benchmarks.detector.traffic import simulate
from benchmarks.detector.workers import Deployment, vote

SEED = 5


def test_the_simulator_doubles_the_canarys_rate_and_nothing_else():
    healthy, faulty = (simulate(scenarios.CORE["steady"], SEED, scenarios.Fault(ratio)) for ratio in (1, 2))
    canary = healthy.canary
    assert 0.009 < healthy.violation.mean() < 0.011
    assert 1.7 < faulty.violation[canary].sum() / healthy.violation[canary].sum() < 2.3
    assert np.array_equal(faulty.violation[~canary], healthy.violation[~canary])


def test_healthy_days_are_quiet_where_the_usual_tests_are_not():
    rows = list(experiments.healthy(3, SEED))
    total = {column: sum(row[column] for row in rows) for column in ("warn", "page", "ratio threshold", "repeated z")}
    assert total["warn"] <= 1
    assert total["page"] == 0
    assert total["ratio threshold"] >= 20
    assert total["repeated z"] >= 5


def test_new_accounts_and_drift_do_not_page():
    assert [row["page"] for row in (*experiments.accounts(3, SEED), *experiments.drift(2, SEED))] == [0] * 6


def test_a_rare_script_is_found_well_before_the_best_valid_peer_finds_it():
    fault = scenarios.Fault(2, scenarios.PLANTINGS["rare script"])
    row = experiments.race("quick", scenarios.CORE["diurnal"], fault, 15, SEED)
    assert row["warn"] * 2 <= row["per-user sequence"]


def test_a_fault_in_ten_languages_is_found_sooner_and_pages_once():
    row = experiments.race("quick", scenarios.TEN_LANGUAGES, scenarios.Fault(2), 2, SEED)
    assert row["warn"] * 2 <= row["per-user sequence"]
    assert row["one pooled page"] == 2


def test_fifty_healthy_languages_pass_the_gate():
    (row,) = experiments.fifty_languages(1, SEED)
    assert (row["pass"], row["fail"], row["page"], row["signal warn"]) == (1, 0, 0, 0)


def test_workers_and_restarts_add_no_second_vote_beyond_the_same_minute():
    traffic = simulate(replace(scenarios.CORE["bot"], users=4000, length=240), SEED)
    eligible, _ = vote(traffic, Deployment(3, restart_every=200, withdraws=False))
    votes = eligible & traffic.violation
    minutes = set(zip(traffic.user[votes], traffic.minute[votes], strict=True))
    assert len(minutes) == len(set(traffic.user[votes])) > 50
