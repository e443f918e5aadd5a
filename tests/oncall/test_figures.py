"""The figures of an alert, against counts that are known."""

from dataclasses import replace

import pytest

from monitor.adapters.store.figures import figures
from monitor.alerting.episodes import Episode
from monitor.alerting.figures import Rates
from tests.support.product import lavr
from tests.support.streams import GERMAN, KOREAN, MINUTE, START, ask, event, write_lines

FIRST = START // 1000


def utterance(minute, nth, release, language):
    """1 in 50 is a violation, and 1 in 100 is empty. From minute 10, so are more of r2's: 1 in 5, all on TVs."""
    faulty = release == "r2" and minute >= 10
    text = KOREAN if nth % 50 == 1 or (faulty and nth % 5 == 0) else GERMAN if language == "de" else "Bonjour à tous"
    text = "" if nth == 2 or (faulty and nth == 3) else text
    labels = {"device": "tv" if nth % 5 == 0 else "phone"}
    user = f"{release}-{language}-{minute}-{nth}"
    return event(user, text, START + minute * MINUTE, release, languages=[language], labels=labels)


def test_figures(database, clickhouse_url, tmp_path):
    records = [
        utterance(minute, nth, release, language)
        for minute in range(20)
        for release in ("r1", "r2")
        for language in ("de", "fr")
        for nth in range(100)
    ]
    store = ["--clickhouse", clickhouse_url]
    events = write_lines(tmp_path / "events.jsonl", records)
    assert lavr("replay", events, *store, "--labels", "device", "--baseline", "r1").returncode == 0
    rule = ask("report", *store)["rows"][0]["rule"]
    page = Episode(
        "regression", "page", "r2", "de", FIRST + 900, None, FIRST + 600, FIRST + 1200, rule, "r1", "concurrent"
    )

    one = figures(database, page)
    assert (one.rates, one.affected_users, one.script) == (Rates(980, 220, 990, 20), 220, "Hangul")
    assert set(one.characters) <= set(KOREAN)
    assert [(share.dimension, share.value) for share in one.leading if share.confines] == [("device", "tv")]

    both = figures(database, replace(page, language=None))
    assert (both.rates, set(both.languages)) == (Rates(1960, 440, 1980, 40), {"de", "fr"})
    own = figures(database, replace(page, baseline="r2", comparison="own_history"))
    assert own.rates == one.rates
    for found in (one, both, own):
        assert found.relative_change == pytest.approx(220 / 980 / (20 / 990) - 1)
    assert one.low < both.low < one.relative_change < both.high < one.high
    assert (own.low, own.high) == pytest.approx((one.low, one.high), rel=0.02)

    assert figures(database, replace(page, kind="empty")).rates == Rates(1000, 20, 1000, 10)
