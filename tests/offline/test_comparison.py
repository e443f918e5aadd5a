from random import Random

import pytest

from monitor import Rule
from monitor.errors import InputError
from monitor.offline.comparison import compare
from monitor.offline.pairing import Pairing
from monitor.offline.rows import read_output_row
from monitor.offline.scoring import score

RULE = Rule()
RIGHT, FOREIGN = "good morning to you", "good morning to 너"


def run(model, clips=200, bad=(), text=FOREIGN, **fields):
    row = {"languages": "en", "model": model, "reference": RIGHT}
    return [row | {"clip": clip, "text": text if clip in bad else RIGHT} | fields for clip in range(clips)]


def compared(rows, names=("old", "new")):
    pairing = Pairing(*names)
    for scored in score((read_output_row(row, line) for line, row in enumerate(rows, 1)), RULE):
        pairing.add(scored)
    return compare(pairing, tolerance=0.02)


@pytest.mark.parametrize(
    ("rows", "verdict", "reason"),
    [
        (run("old") + run("new"), "pass", "ruled out"),
        (run("old", bad=range(20)) + run("new", bad=range(5)), "pass", "10.0% to 2.5%"),
        (run("old") + run("new", bad=range(5)), "fail", "5 clips got worse and 0 better"),
        (run("old") + run("new", bad=range(3)), "inconclusive", "cannot rule out"),
        (run("old", 10) + run("new", 10), "inconclusive", "10 clips cannot"),
        (run("old", 1) + run("new", 1), "inconclusive", "cannot rule out"),
        (run("old", 201) + run("new"), "inconclusive", "no partner"),
        (run("old", bad=range(20)) + run("new", bad=range(20), text=""), "fail", "empty output"),
        (run("old") + run("new", bad=range(40), text="something else"), "fail", "WER went"),
        (run("old") + run("new", bad=[0], text="la " * 100), "inconclusive", "WER went"),
    ],
)
def test_verdict(rows, verdict, reason):
    result = compared(rows)
    assert result.verdict == verdict
    assert reason in result.reason


def test_a_gain_in_one_language_does_not_hide_a_loss_in_another():
    english = run("old", bad=range(100)) + run("new")
    german = run("old", languages="de") + run("new", bad=range(12), languages="de")
    result = compared(english + german)
    assert result.changes[0].difference < 0
    assert (result.verdict, result.reason[:10]) == ("fail", "LAVR in de")


def test_a_clip_run_under_four_scenarios_is_one_piece_of_evidence():
    rows = [row for name in "abcd" for row in run("old", scenario=name) + run("new", bad=range(3), scenario=name)]
    result = compared(rows)
    assert (result.pairs, result.changes[0].clips, result.changes[0].worse) == (800, 200, 3)
    assert result.verdict == "inconclusive"


def test_the_order_of_rows_does_not_matter():
    rows = run("old", bad=range(30)) + run("new", bad=range(10, 50))
    assert compared(Random(0).sample(rows, len(rows))) == compared(rows)


def test_styles_of_one_model_can_be_compared():
    rows = run("m", style="P3") + run("m", style="P1", bad=range(30))
    assert compared(rows, ("P3", "P1")).verdict == compared(rows, ("m/P3", "m/P1")).verdict == "fail"


def test_rows_with_no_clip_pair_by_reference():
    result = compared(run("old", clip=None) + run("new", bad=range(9), clip=None))
    assert (result.verdict, result.pairs) == ("fail", 200)


def test_equal_models_seldom_fail():
    random = Random(0)

    def noisy(model):
        return run(model, 60, bad=[clip for clip in range(60) if random.random() < 0.3])

    assert sum(compared(noisy("old") + noisy("new")).verdict == "fail" for _ in range(100)) <= 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (run("old") + run("newer"), "no row has the model or style 'new'; the rows have: newer, old"),
        (run("old") + run("new", scenario="mix"), "share no clip"),
        (run("old") + run("new", reference="hello"), "different references"),
        (run("old", clip=None, reference=None), "line 1 has no clip"),
    ],
)
def test_what_cannot_be_paired_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        compared(rows)
