import numpy as np
import pytest

from monitor.alerting import health
from monitor.alerting.coverage import unseen
from monitor.alerting.health import Condition, Health, Silence, follow
from monitor.alerting.progress import Progress
from monitor.alerting.trends import Trends

START = 1_800_000_000
DEFAULTS = Health()


def history(conditions_at, minutes):
    """The episodes left by a look each minute. `conditions_at` takes the time and the firing episodes."""
    stored = {}
    for now in range(START, START + minutes * 60, 60):
        firing = [episode for episode in stored.values() if episode.resolved_at is None]
        changed = follow(firing, list(conditions_at(now, firing)), now - DEFAULTS.clear_minutes * 60, now)
        stored |= {episode.id: episode for episode in changed}
    return [
        (one.kind, one.severity, (one.fired_at - START) // 60, one.resolved_at and (one.resolved_at - START) // 60)
        for one in stored.values()
    ]


def coverage(reasons_at, minutes):
    periods = {}

    def look(now, firing):
        periods[now - 60] = reasons_at((now - START) // 60)
        return unseen(periods, firing, DEFAULTS, now)

    return history(look, minutes)


def test_a_condition_that_comes_and_goes_is_one_alert():
    def flapping(now, _):
        minute = (now - START) // 60
        return [Condition("lag", "page", now, "")] if minute % 4 == 0 and minute <= 20 else []

    assert history(flapping, 40) == [("lag", "page", 0, 26)]


def test_a_jump_warns_and_does_not_become_the_usual():
    def reasons(minute):
        return {"": 800, "no_settings": 400 if 30 <= minute < 150 else 50}

    [(kind, severity, fired, resolved)] = coverage(reasons, 180)
    assert (kind, severity) == ("unscored_records", "warn")
    assert 30 <= fired <= 35
    assert 150 < resolved <= 170


@pytest.mark.parametrize(
    ("reason", "kind"), [("not_json", "rejected"), ("no_settings", "unscored"), ("interim", "skipped")]
)
def test_a_monitor_that_scores_nothing_from_the_start_pages(reason, kind):
    pages = [alert for alert in coverage(lambda _: {reason: 1000}, 30) if alert[1] == "page"]
    assert pages == [(f"{kind}_records", "page", 0, None)]


@pytest.mark.parametrize("peak", [0.5, 20, 5000])
def test_thin_and_swinging_traffic_raises_nothing(peak):
    random = np.random.default_rng(0)

    def reasons(minute):
        day = (1 + np.cos(minute * 2 * np.pi / 300)) / 2
        rate = peak * (0.02 + day)
        shares = {"": 1, "interim": 5, "empty": 0.3 * day, "not_json": 0.002, "no_settings": 0.2 - 0.08 * day}
        return {reason: int(random.poisson(rate * share)) for reason, share in shares.items()}

    assert coverage(reasons, 300) == []


@pytest.mark.parametrize(
    ("before", "earlier_days", "fires"),
    [
        pytest.param(3000, [], True, id="a busy first day"),
        pytest.param(10, [], False, id="thin traffic"),
        pytest.param(3000, [(2800, 900), (3100, 0)], False, id="it has gone quiet at this hour before"),
        pytest.param(3000, [(0, 0)], True, id="the traffic is new today"),
        pytest.param(1, [(0, 400), (2, 500)], True, id="the morning did not come"),
    ],
)
def test_silence(before, earlier_days, fires):
    silence = Silence(START, before, earlier_days)
    assert bool(list(health.stopped(START, silence, False, DEFAULTS, START + 600))) == fires


@pytest.mark.parametrize(
    ("counted_at", "expected"),
    [
        pytest.param(lambda minute: 100_000 + 1000 * (minute - 1), [], id="a steady minute behind"),
        pytest.param(lambda minute: 100_000 + 100 * minute, [("lag", "page", 12, None)], id="falling behind"),
        pytest.param(lambda minute: 6000 * minute, [("lag", "warn", 10, 23)], id="catching up"),
    ],
)
def test_lag(counted_at, expected):
    trends = Trends(START)

    def look(now, firing):
        minute = (now - START) // 60
        backlog = trends.backlog("events@1", [range(100_000 + 1000 * minute)], {0: counted_at(minute)}, now)
        return health.lagging(backlog, any(one.severity == "page" for one in firing), DEFAULTS, now)

    assert history(look, 30) == expected


def test_the_detector_is_stalled_only_while_minutes_wait_for_it():
    trends = Trends(START)

    def look(now, firing):
        waiting = now - 60 if 20 <= (now - START) // 60 < 40 else 0
        since = trends.stuck_since(Progress(now, True, now, None, START, waiting), now)
        return health.stalled(since, bool(firing), DEFAULTS, now)

    assert history(look, 60) == [("evaluation_stalled", "page", 29, 45)]
