from random import Random

import pytest

from monitor.offline.statistics import Ratio, sign_test, wilson


@pytest.mark.parametrize(
    ("count", "total", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))]
)
def test_wilson(count, total, expected):
    assert wilson(count, total) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("worse", "better", "p"), [(0, 0, 1), (5, 0, 1 / 32), (8, 2, 56 / 1024), (5001, 5000, 0.5)])
def test_sign_test(worse, better, p):
    assert sign_test(worse, better) == pytest.approx(p)


def test_a_ratios_interval_covers_the_truth_when_errors_come_in_whole_utterances():
    random, covered = Random(0), 0
    for _ in range(400):
        ratio = Ratio()
        for _ in range(200):
            words = random.randint(1, 20)
            ratio.add(words * (random.random() < 0.3), words)
        low, high = ratio.interval()
        covered += low < 0.3 < high
    assert 0.92 < covered / 400 < 0.98
