import pytest

from monitor.detection import Counts
from tests.detection.stream import DAY, HOUR, START, Serving, Stream

V1, V2, BAD = Serving("v1", 500), Serving("v2", 500), Serving("v2", 500, 0.05)


def days(stream, count, *servings):
    """Only the first two hours of each day have traffic, which keeps the tests quick."""
    for _ in range(count):
        stream.run(2 * HOUR, *servings).skip(DAY - 2 * HOUR)
    return stream


def paged(stream):
    return [(alert.release, alert.baseline, alert.comparison) for alert in stream.alerts("page")]


def test_a_bad_canary_does_not_become_the_baseline_by_ramping():
    stream = days(Stream(), 2, V1).run(30, Serving("v1", 50), BAD).run(90, BAD).skip(DAY - 120)
    days(stream, 16, BAD)
    assert paged(stream) == [("v2", "v1", "concurrent")]
    assert len(stream.open()) == 2
    assert not stream.standing("v2").trusted


def test_a_full_cutover_is_compared_with_the_same_hours_of_earlier_days():
    stream = days(Stream(), 3, V1).run(30, BAD)
    assert paged(stream) == [("v2", "v1", "history")]
    assert (stream.standing("v1").role, stream.standing("v2").role) == ("baseline", "candidate")


def test_a_few_stragglers_are_no_baseline():
    assert paged(days(Stream(), 3, V1).run(30, Serving("v1", 1), BAD)) == [("v2", "v1", "history")]


def test_an_hour_that_is_always_bad_is_no_regression():
    stream = Stream()
    for release in ("v1", "v1", "v1", "v2"):
        stream.run(HOUR, Serving(release, 500)).run(HOUR, Serving(release, 500, 0.018)).skip(DAY - 2 * HOUR)
    assert not stream.alerts()


def test_a_weekday_that_is_always_worse_is_no_regression():
    stream = Stream()
    for day in range(15):
        stream.run(HOUR, Serving("v1", 5000, 0.02 if day % 7 == 0 else 0.01)).skip(DAY - HOUR)
    assert not stream.alerts()


def test_a_cutover_on_the_first_day_shows_only_a_large_fault_and_cannot_pass():
    assert paged(Stream().run(40, V1).run(30, Serving("v2", 500, 0.1))) == [("v2", "v1", "history")]
    stream = Stream().run(40, V1).run(600, V2)
    assert not stream.alerts()
    assert (stream.gate("v2").verdict, stream.standing("v2").trusted) == ("inconclusive", False)
    assert (stream.standing("v2").role, stream.standing("v2").comparison) == ("baseline", "own_history")


@pytest.mark.parametrize("earlier_days", [0, 3])
def test_a_fault_with_no_new_release_is_found_and_its_end_too(earlier_days):
    stream = days(Stream(), earlier_days, V1).run(65, V1).run(15, Serving("v1", 500, 0.08))
    assert paged(stream) == [("v1", "v1", "own_history")]
    assert not stream.standing("v1").trusted
    assert not stream.run(40, V1).open()
    assert stream.standing("v1").trusted


def test_hours_under_alert_do_not_become_the_norm():
    stream = days(days(Stream(), 2, V1), 6, Serving("v1", 500, 0.05))
    assert [(alert.severity, alert.resolved_at) for alert in stream.alerts()] == [("warn", None), ("page", None)]


def test_a_release_takes_over_once_it_has_passed_and_its_predecessor_has_gone():
    stream = Stream().run(10, V1).run(60, V1, V2)
    assert (stream.standing("v2").role, stream.standing("v2").status) == ("candidate", "passed")
    stream.run(20, V2).run(30, V2, Serving("v3", 100, 0.1))
    assert [stream.standing(name).role for name in ("v1", "v2", "v3")] == ["retired", "baseline", "candidate"]
    assert paged(stream) == [("v3", "v2", "concurrent")]
    assert stream.gate("v2").verdict == "pass"


def test_the_stragglers_of_a_worse_predecessor_are_no_regression():
    old, few = Serving("v1", 500, 0.05), Serving("v1", 10, 0.05)
    stream = Stream().run(70, old).run(60, old, V2).run(600, few, V2)
    assert not stream.alerts()
    assert (stream.standing("v1").role, stream.standing("v2").role) == ("retired", "baseline")


def test_several_canaries_are_judged_apart():
    stream = Stream().run(10, V1).run(90, V1, Serving("v2", 100, 0.1), Serving("v3", 200), Serving("v4", 100, 0.1))
    assert sorted(paged(stream)) == [("v2", "v1", "concurrent"), ("v4", "v1", "concurrent")]
    assert stream.gate("v3").verdict == "pass"


def test_a_failed_release_is_no_baseline_for_the_next():
    stream = days(Stream(), 2, V1).run(30, BAD).run(30, BAD, Serving("v3", 500, 0.05))
    assert paged(stream) == [("v2", "v1", "history"), ("v3", "v1", "history")]


def test_a_name_that_comes_back_bad_pages_again():
    stream = Stream().run(10, V1).run(20, V1, BAD).run(20, V1).run(20, V1, BAD)
    assert [alert.resolved_at is None for alert in stream.alerts("page")] == [False, True]


def test_a_name_that_comes_back_fixed_fails_until_it_has_passed():
    stream = Stream().run(10, V1).run(20, V1, BAD).run(20, V1).run(1, V1, V2)
    assert stream.gate("v2").verdict == "fail"
    assert stream.run(90, V1, V2).gate("v2").verdict == "pass"
    assert len(stream.alerts("page")) == 1


def test_a_pin_chooses_the_baseline():
    stream = Stream(baseline="v2").run(10, Serving("v1", 500, 0.05)).run(30, Serving("v1", 500, 0.05), V2)
    assert paged(stream) == [("v1", "v2", "concurrent")]
    assert (stream.standing("v2").role, stream.standing("v2").trusted) == ("baseline", True)


def test_pinning_a_failing_release_accepts_it():
    stream = days(Stream(), 2, V1).run(30, BAD).reload(baseline="v2").run(90, BAD).skip(DAY - 120)
    days(stream, 2, BAD)
    assert len(stream.alerts("page")) == 1
    assert not stream.open()
    assert stream.standing("v2").trusted


def test_releases_that_start_together_are_ranked_by_volume_not_by_the_first_utterance():
    stream = Stream()
    stream.step([Counts("de", "canary", 1, 0, 1, 0, {}, [1] * 5, [0] * 5)])
    stream.run(200, Serving("stable", 9), Serving("canary", 2, 0.4))
    assert paged(stream) == [("canary", "stable", "concurrent")]


def test_a_language_that_the_baseline_never_had():
    stream = Stream().run(10, V1).run(200, V1, Serving("ko-1", 500, 0.2, "ko"))
    assert not stream.alerts()
    assert stream.gate("ko-1").verdict == "inconclusive"
    stream.run(20, V1, Serving("ko-1", 500, 0.2, "ko"), Serving("ko-2", 100, 0.6, "ko"))
    assert paged(stream) == [("ko-2", "ko-1", "concurrent")]


def test_a_stray_old_timestamp_does_not_choose_the_baseline():
    stream = Stream(start=0).run(1, Serving("v2", 3)).skip(START).run(30, V1).run(30, V1, BAD)
    assert paged(stream) == [("v2", "v1", "concurrent")]
    assert stream.alerts()[0].since >= START


def test_signal_votes_after_a_workers_restart_are_no_rise():
    def row(votes):  # the same 200 users speak every minute, and 40 of them always in ASCII
        return Counts("de", "v1", 200, 0, 200, 0, {}, [200, 160 + votes, 200, 200, 200], [0, votes, 0, 0, 0])

    stream = Stream()
    for day in range(3):
        for minute in range(2 * HOUR):
            stream.step([row(40 if minute == 0 or (day, minute) == (2, 90) else 0)])
        stream.skip(DAY - 2 * HOUR)
    assert not stream.alerts()
    stream.step([row(40)._replace(signal_votes=[0, 150, 0, 0, 0])])
    assert [alert.kind for alert in stream.alerts()] == ["ascii_only"]
