import pytest

from monitor.detection import Counts
from monitor.detection.gate import STRONG_HOLD, gate
from tests.detection.stream import Serving, Stream, everywhere

V1 = Serving("v1", 1000, 0.015)


@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_canary_passes_and_the_reason_states_the_margin(seed):
    verdict = Stream(seed).run(5, V1).run(60, V1, Serving("v2", 500, 0.015)).gate("v2")
    assert verdict == ("pass", "within 50% plus 0.1 percentage points of v1")


def test_a_canary_with_no_violations_on_either_side_passes_in_the_end():
    both = Serving("v1", 1000, 0), Serving("v2", 500, 0)
    stream = Stream().run(5, *both)
    assert stream.gate("v2").verdict == "inconclusive"
    assert stream.run(60, *both).gate("v2").verdict == "pass"


def test_releases_just_beyond_the_margin_seldom_pass():
    passed = 0
    for seed in range(40):
        stream = Stream(seed, warn_evidence=1e9, page_evidence=1e9).run(1, V1)
        passed += any(stream.run(2, V1, Serving("v2", 300, 0.024)).standing("v2").within_margin for _ in range(20))
    assert passed <= 4


def test_unknown_scant_and_stale_are_inconclusive():
    stream = Stream().run(5, V1).run(3, V1, Serving("v2", 30, 0.015))
    for release, cause in (("v9", "unknown"), ("v2", "too little"), ("v1", "no baseline")):
        verdict, reason = stream.gate(release)
        assert verdict == "inconclusive"
        assert reason.startswith(cause)
    standings, last = stream.run(60, V1, Serving("v2", 500, 0.015)).detector.standings(), stream.minute - 1
    assert gate("v2", standings, last + 15).verdict == "pass"
    assert gate("v2", standings, last + 16) == ("inconclusive", "stale: its last evaluated event is 16 minutes old")
    assert gate("v2", standings, last + 16, stale_after=30).verdict == "pass"


def test_a_proven_failure_fails_when_rolled_back_and_stale():
    stream = Stream().run(5, V1).run(10, V1, Serving("v2", 100, 0.2)).run(200, V1).skip(10_000)
    verdict, reason = stream.gate("v2")
    assert verdict == "fail"
    assert reason.startswith("regression in de against v1")


def test_a_release_that_passed_fails_when_it_turns_bad():
    stream = Stream().run(60, V1, Serving("v2", 500, 0.015))
    assert stream.gate("v2").verdict == "pass"
    assert stream.run(5, V1, Serving("v2", 500, 0.1)).gate("v2").verdict == "fail"


@pytest.mark.parametrize("empty", [0.02, 0.5, 1])
def test_empty_output_never_passes(empty):
    stream = Stream().run(5, V1)
    for _ in range(90):
        assert stream.run(1, V1, Serving("v2", 500, 0.002, signals={"empty": empty})).gate("v2").verdict != "pass"
    assert stream.gate("v2") == ("inconclusive", "an open warning in de: empty")


def test_a_small_language_does_not_hold_the_gate_but_is_named():
    small = [*everywhere("v1", ["is", "mt"], utterances=2), *everywhere("v2", ["is", "mt"], utterances=1)]
    verdict, reason = Stream().run(60, V1, Serving("v2", 500, 0.015), *small).gate("v2")
    assert verdict == "pass"
    assert reason.endswith("too little data to say so of is, mt alone")


def test_a_warning_in_a_small_language_holds_the_gate_for_a_limited_time():
    both = V1, Serving("v2", 500, 0.015), Serving("v1", 20, language="mt")
    stream = Stream().run(60, *both)
    stream.step([*map(stream.draw, both), Counts("mt", "v2", 8, 8, 8, 8, {"Han": 8}, [8] * 5, [0] * 5)])
    stream.run(5, *both)
    assert stream.gate("v2") == ("inconclusive", "an open warning in mt: regression")
    verdict, reason = gate("v2", stream.detector.standings(), stream.minute + STRONG_HOLD, stale_after=10_000)
    assert verdict == "pass"
    assert "a warning in mt did not grow into a page" in reason
