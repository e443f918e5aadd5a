"""The 95% interval of changes_between, on simulated users. Each trial is stored as a language of its own."""

import numpy as np
import pytest

from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.server import Server

TRIALS = 400
STORED = {"through": 1, "expires": 2**32 - 1, "time": 3600, "rule": "r"}


def simulate(random, users, heavy_share, factor):
    """Each user's utterances and violations. A few speak a language that they have not set."""
    utterances = np.ceil(random.lognormal(1, 1, users)).astype(int)
    rates = np.where(random.random(users) < heavy_share, 0.3, 0.004)
    return utterances, random.binomial(utterances, rates * factor)


def store(database, trials):
    counts, found, standings = [], [], []
    for language, release, (utterances, violations) in trials:
        key = STORED | {"language": language, "release": release}
        for cause, records in (("", utterances.sum() - violations.sum()), ("script", violations.sum())):
            counts.append(key | {"outcome": "scored", "cause": cause, "records": int(records)})
        users = np.repeat(np.arange(1, violations.size + 1), violations).tolist()
        found += [key | {"cause": "script", "user": user} for user in users]
        standings.append({"rule": "r", "language": language, "release": release, "baseline": "old"})
    for table, rows in (("sealed_hours", counts), ("sealed_violations", found), ("standing_versions", standings)):
        database.insert(table, rows)


@pytest.mark.parametrize(
    ("users", "heavy_share", "factor"), [(1500, 0, 1), (1500, 0.03, 1), (1500, 0.03, 2), (150, 0.03, 1), (150, 0.03, 2)]
)
def test_the_interval_covers_the_true_change(clickhouse_url, users, heavy_share, factor):
    database, random = Server(clickhouse_url, None, None), np.random.default_rng(1)
    migrate(database)
    sides = {"old": (3000, heavy_share, 1), "new": (users, heavy_share, factor)}
    store(database, [(str(n), name, simulate(random, *side)) for n in range(TRIALS) for name, side in sides.items()])
    rows = database.rows(
        "SELECT * FROM changes_between(since = toDateTime(0), until = toDateTime(7200)) WHERE release = 'new'"
    )
    assert len(rows) == TRIALS

    covered = np.mean([row["relative_change_low"] <= factor - 1 <= row["relative_change_high"] for row in rows])
    print(f"covered {covered:.3f}, by independent utterances {np.mean([_naively_covers(r, factor) for r in rows]):.3f}")
    assert 0.925 <= covered <= 0.995  # two standard errors under 95%, and not so wide that it never misses
    if heavy_share:
        assert np.mean([_naively_covers(row, factor) for row in rows]) < 0.8


def _naively_covers(row, factor):
    """Whether an interval that ignores users would have."""
    found = max(row["violations"], 0.5)
    error = np.log(found / row["utterances"] / row["baseline_lavr"] / factor)
    return abs(error) <= 1.96 * np.sqrt(1 / found + 1 / row["baseline_violations"])
