import math

import pytest

from monitor.adherence.signals import SIGNALS
from monitor.detection import Counts
from tests.detection.stream import DAY, HOUR, START, Serving, Stream, everywhere

LANGUAGES = ["de", "en", "es", "fr", "hi", "ja", "ko", "pl", "pt", "ru"]
V1, BAD = Serving("v1", 500), Serving("v2", 100, 0.1)


def test_a_bad_canary_warns_then_pages_and_says_what_it_found():
    stream = Stream().run(60, V1).run(60, V1, Serving("v2", 50, 0.06, script="Arabic"))
    warn, page = stream.alerts()
    assert (warn.severity, page.severity) == ("warn", "page")
    assert START + 60 <= page.since <= warn.fired_at < page.fired_at
    assert (page.kind, page.language, page.release, page.baseline) == ("regression", "de", "v2", "v1")
    assert (page.comparison, page.script, page.resolved_at) == ("concurrent", "Arabic", None)
    assert page.last_evidence >= stream.minute - 5
    assert 1000 <= page.evidence < math.inf


def test_a_blatant_fault_pages_in_the_minute_that_proves_it():
    stream = Stream().run(61, V1).run(1, V1, Serving("v2", 200, 0.5))
    assert [alert.fired_at for alert in stream.alerts("page")] == [START + 61]


def test_a_fault_in_mid_release_is_dated():
    stream = Stream().run(300, V1, Serving("v2", 100)).run(60, V1, BAD)
    (page,) = stream.alerts("page")
    assert abs(page.since - (START + 300)) <= 10


def test_healthy_and_better_releases_raise_nothing():
    assert not Stream().run(600, V1, Serving("v2", 100), Serving("v3", 100, 0.001)).alerts()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rate", [0.03, 0.4])
def test_a_release_that_breaks_every_language_pages_once(seed, rate):
    v1 = everywhere("v1", LANGUAGES, utterances=60)
    v2 = [Serving("v2", 40 / size, rate, language) for size, language in enumerate(LANGUAGES, 1)]
    stream = Stream(seed).run(10, *v1).run(150, *v1, *v2)
    assert [(alert.release, alert.language) for alert in stream.alerts("page")] == [("v2", None)]


@pytest.mark.parametrize("seed", range(4))
def test_a_fault_in_one_language_is_that_languages_alert(seed):
    v1, v2 = everywhere("v1", LANGUAGES, utterances=60), everywhere("v2", LANGUAGES[1:], utterances=20)
    stream = Stream(seed).run(10, *v1).run(150, *v1, *v2, Serving("v2", 20, 0.3))
    assert [(alert.language, alert.severity) for alert in stream.alerts()] == [("de", "warn"), ("de", "page")]
    assert stream.standing("v2", "de").status == "failing"
    assert stream.standing("v2", "en").status != "failing"


def test_a_fault_that_spreads_from_one_language_pages_once_but_a_later_one_pages_again():
    v1, de = everywhere("v1", LANGUAGES[:4], utterances=60), Serving("v2", 20, 0.3)
    stream = Stream().run(10, *v1).run(30, *v1, de).run(30, *v1, de, *everywhere("v2", ["en", "es"], rate=0.3))
    assert [alert.language for alert in stream.alerts("page")] == ["de"]
    assert None in [alert.language for alert in stream.alerts("warn")]

    stream = Stream().run(10, *v1).run(5 * HOUR, *v1, de).run(30, *v1, de, Serving("v2", 20, 0.3, "fr"))
    assert [alert.language for alert in stream.alerts("page")] == ["de", "fr"]


def test_a_few_users_can_warn_but_not_page():
    stream = Stream().run(30, V1)
    stream.step([stream.draw(V1), Counts("de", "v2", 20, 15, 20, 15, {"Han": 15}, [20] * 5, [0] * 5)])
    assert [alert.severity for alert in stream.run(300, V1, Serving("v2", 20)).alerts()] == ["warn"]


def test_a_rise_below_the_minimum_change_is_not_reported():
    big = Serving("v1", 20_000), Serving("v2", 10_000, 0.015)
    assert Stream().run(60, *big).alerts("page")
    assert not Stream(min_change=1.0).run(60, *big).alerts()


def test_a_rare_script_that_hardly_moves_the_total_is_not_reported():
    stream = Stream()
    for _ in range(60):
        v1 = Counts("de", "v1", 200_000, 2000, 200_000, 2000, {"Latin": 2000}, [0] * 5, [0] * 5)
        stream.step(
            [v1, Counts("de", "v2", 100_000, 1020, 100_000, 1020, {"Latin": 1000, "Han": 20}, [0] * 5, [0] * 5)]
        )
    assert stream.standing("v2").evidence > 1e6
    assert not stream.alerts()
    stream.step([v1, Counts("de", "v2", 100_000, 1400, 100_000, 1400, {"Latin": 1380, "Han": 20}, [0] * 5, [0] * 5)])
    assert stream.alerts("page")


def test_a_rollback_resolves_after_fifteen_minutes_of_other_traffic():
    stream = Stream().run(10, V1).run(30, V1, BAD).skip(3 * DAY).run(14, V1)
    assert len(stream.open()) == 2
    assert {alert.resolved_at for alert in stream.run(1, V1).alerts()} == {stream.minute - 1}
    assert (stream.standing("v2").role, stream.standing("v2").status) == ("retired", "failing")


def test_a_rollback_in_one_language_resolves_its_alert():
    rest = V1, Serving("v1", language="fr"), Serving("v2", 100, language="fr")
    stream = Stream().run(10, V1).run(30, *rest, BAD)
    assert stream.open()
    assert not stream.run(25, *rest).open()


@pytest.mark.parametrize("base", [0, 0.01])
def test_a_fixed_fault_resolves_but_not_at_once(base):
    v1, fixed = Serving("v1", 500, base), Serving("v2", 100, base)
    stream = Stream().run(10, v1).run(30, v1, BAD).run(10, v1, fixed)
    assert len(stream.open()) == 2
    assert not stream.run(60, v1, fixed).open()
    assert len(stream.run(120, v1, fixed).alerts()) == 2


@pytest.mark.parametrize("ratio", [1.5, 2, 10])
def test_a_lasting_fault_does_not_flap(ratio):
    stream = Stream().run(10, V1).run(700, V1, Serving("v2", 200, 0.01 * ratio))
    assert [(alert.severity, alert.resolved_at) for alert in stream.alerts()] == [("warn", None), ("page", None)]


def test_an_alert_stays_open_when_the_affected_users_have_voted():
    stream = Stream().run(10, V1).run(30, V1, BAD)
    for _ in range(300):
        stream.step([stream.draw(V1), stream.draw(Serving("v2", 80))._replace(utterances=100, violations=12)])
    assert len(stream.open()) == 2
    assert stream.open()[0].last_evidence >= stream.minute - 5


def test_a_fixed_fault_resolves_though_nobody_is_eligible():
    stream = Stream().run(10, V1).run(30, V1, BAD).run(90, V1, Serving("v2", 100, eligible=0))
    assert stream.alerts("page")
    assert not stream.open()


@pytest.mark.parametrize("signal", SIGNALS)
def test_a_signal_warns_and_never_pages(signal):
    stream = Stream().run(10, V1).run(60, V1, Serving("v2", 100, signals={signal: 0.2}))
    assert [(alert.kind, alert.severity, alert.release) for alert in stream.alerts()] == [(signal, "warn", "v2")]
    assert not stream.run(90, V1, Serving("v2", 100)).open()


def test_empty_output_stays_an_alert_when_every_user_has_voted_on_it():
    stream = Stream().run(10, V1).run(5, V1, Serving("v2", 100, signals={"empty": 1}))
    for _ in range(200):
        stream.step([stream.draw(V1), Counts("de", "v2", 0, 0, 0, 0, {}, [0] * 5, [0] * 5)])
    assert [(alert.kind, alert.last_evidence) for alert in stream.open()] == [("empty", stream.minute - 1)]


def test_very_low_traffic_still_alerts_on_the_bad_release_only():
    v1 = Serving("v1", 0.3, 0.03)
    stream = Stream().run(300, v1).run(DAY, v1, Serving("v2", 0.3, 0.6))
    assert {alert.release for alert in stream.alerts()} == {"v2"}
    assert stream.alerts("page")


def test_a_blatant_fault_in_many_small_languages_pages_at_once():
    languages = [f"l{number}" for number in range(30)]
    v1 = everywhere("v1", languages, utterances=10)
    stream = Stream().run(16, *v1).run(1, *v1, *everywhere("v2", languages, utterances=10, rate=0.5))
    assert [alert.language for alert in stream.alerts("page")] == [None]
