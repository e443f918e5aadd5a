from dataclasses import replace

from monitor.alerting.episodes import GOING_ON_SECONDS, Episode, reconcile

OPEN = Episode("regression", "page", "r2", "hi", fired_at=600, resolved_at=None, since=0, last_evidence=1200)


def test_a_new_alert_is_written_and_a_known_one_is_not():
    assert reconcile([], [OPEN], 1200) == [OPEN]
    assert reconcile([OPEN], [OPEN], 1260) == []


def test_late_data_that_moves_the_start_does_not_page_again():
    [merged] = reconcile([OPEN], [replace(OPEN, fired_at=480, last_evidence=1260)], 1260)
    assert (merged.id, merged.last_evidence) == (OPEN.id, 1260)


def test_an_alert_that_late_data_erases_stays_until_its_evidence_is_old():
    assert reconcile([OPEN], [], 1260) == []
    assert reconcile([OPEN], [], 9000) == [replace(OPEN, resolved_at=1200 + GOING_ON_SECONDS)]


def test_going_back_in_time_does_not_reopen_a_resolved_alert():
    assert reconcile([replace(OPEN, resolved_at=3000)], [OPEN], 1260) == []


def test_an_alert_resolved_too_soon_fires_once_more():
    resolved, going_on = replace(OPEN, resolved_at=3000), replace(OPEN, last_evidence=4200)
    [again] = reconcile([resolved], [going_on], 4200)
    assert again.id != resolved.id
    assert reconcile([resolved, again], [going_on], 4200) == []
