from dataclasses import replace

import pytest

from monitor.alerting.dispatch import ECHO_SECONDS, LATE_SECONDS, Delivery, changes, news, settled, standing
from monitor.alerting.episodes import Episode

NOW = 1_800_000_000
PAGE = Episode("regression", "page", "r2", "de", NOW - 600, None, NOW - 1200, NOW - 60)
WARN = replace(PAGE, severity="warn", fired_at=NOW - 900)
OVER, WARN_OVER = (replace(episode, resolved_at=NOW - 30) for episode in (PAGE, WARN))
AGAIN = replace(PAGE, fired_at=NOW - 10)


def told(*pairs, at=NOW):
    return {episode.id: Delivery(episode.id, state, at, episode.fired_at) for episode, state in pairs}


@pytest.mark.parametrize(
    ("episodes", "known", "expected"),
    [
        pytest.param([PAGE], told(), [PAGE], id="going on"),
        pytest.param([replace(PAGE, last_evidence=NOW - 901)], told(), [], id="no recent evidence"),
        pytest.param([OVER], told(), [], id="resolved in the backlog"),
        pytest.param([PAGE], told((PAGE, "owed")), [], id="already owed"),
        pytest.param([WARN, PAGE], told(), [PAGE], id="a page stands for its warning"),
        pytest.param([WARN, PAGE], told((WARN, "firing")), [PAGE], id="a warning grows into a page"),
        pytest.param([PAGE, AGAIN], told((AGAIN, "firing")), [], id="two leaders stored the same fault"),
        pytest.param([OVER, AGAIN], told((OVER, "resolved")), [AGAIN], id="the fault returns"),
    ],
)
def test_news(episodes, known, expected):
    assert news(episodes, known, NOW) == expected


@pytest.mark.parametrize(
    ("audience", "pairs", "expected"),
    [
        ("people", [(PAGE, "owed")], [("page", "firing", False)]),
        ("people", [(replace(PAGE, last_evidence=0), "firing")], []),
        ("people", [(OVER, "owed")], [("page", "resolved", False)]),
        ("alertmanager", [(OVER, "owed")], [("page", "late", False)]),
        ("alertmanager", [(OVER, "late")], []),
        ("people", [(WARN, "owed"), (PAGE, "owed")], [("page", "firing", False), ("warn", "dropped", True)]),
        ("people", [(WARN_OVER, "firing"), (OVER, "resolved")], [("warn", "resolved", True)]),
        ("alertmanager", [(WARN_OVER, "firing"), (OVER, "resolved")], [("warn", "resolved", False)]),
        ("alertmanager", [(OVER, "firing"), (AGAIN, "firing")], [("page", "resolved", True)]),
    ],
)
def test_changes(audience, pairs, expected):
    found = changes([episode for episode, _ in pairs], told(*pairs), audience, NOW)
    assert [(change.episode.severity, change.state, change.silent) for change in found] == expected


def test_a_late_alert_resolves_after_a_while_and_is_unsettled_until_then():
    known = told((OVER, "late"))
    assert not settled([OVER], known)
    assert [change.state for change in changes([OVER], known, "alertmanager", NOW + LATE_SECONDS)] == ["resolved"]
    assert settled([OVER, AGAIN], told((OVER, "resolved"), (AGAIN, "firing")))


def test_a_resolution_is_repeated_for_a_while_but_never_over_a_new_alert():
    assert standing([OVER], told((OVER, "resolved")), NOW + 1) == [(OVER, NOW)]
    assert standing([OVER], told((OVER, "resolved")), NOW + ECHO_SECONDS) == []
    assert standing([OVER, AGAIN], told((OVER, "resolved"), (AGAIN, "firing")), NOW) == [(AGAIN, None)]
