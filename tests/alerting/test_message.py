from dataclasses import replace

import pytest

from monitor.alerting.episodes import Episode
from monitor.alerting.figures import Figures, Rates, Share, leading_share, pooled
from monitor.alerting.message import Links, compose, plain

PAGE = Episode("regression", "page", "a/b c", "hi", 600, None, 0, 600, baseline="r1", comparison="concurrent")
LINKS = Links("https://lavr.example/", "https://wiki.example/runbook")


def test_a_page_answers_the_first_questions():
    shares = [Share("length", "short", 0.9, 0.3), Share("platform", "ios", 0.5, 0.4)]
    figures = Figures(Rates(2000, 300, 10_000, 100), 14.0, 10.5, 18.2, 251, "Arabic", "script", "ا", leading=shares)
    message = compose(PAGE, figures, LINKS)
    assert message.title == 'LAVR is up in hi on release "a/b c"'
    assert message.description.splitlines() == [
        '15.00% (300 of 2,000 utterances), against 1.00% (100 of 10,000 utterances) for baseline "r1".',
        "Relative change: +1,400% (95% interval +1,050% to +1,820%).",
        "Affected users: 251.",
        "Leading script: Arabic. Cause: script. Characters: ا (U+0627).",
        "Confined to short utterances: 90% of the rise in 30% of the traffic.",
        "Since 1970-01-01T00:00:00Z; fired at 1970-01-01T00:10:00Z.",
        f"The records: lavr offenders --alert {PAGE.id}",
    ]
    assert message.dashboard == "https://lavr.example/release?release=a%2Fb%20c&language=hi"
    assert message.runbook == "https://wiki.example/runbook#regression"
    assert "language" not in compose(replace(PAGE, language=None), None, LINKS).dashboard


@pytest.mark.parametrize("markup", ["@channel", "x@everyone", "@bob", "<!here>", "<#C1>", "<https://x|y>", "](http"])
def test_no_chat_markup_survives(markup):
    assert markup not in plain(markup)
    assert plain(markup).replace("\N{ZERO WIDTH SPACE}", "") == markup


def test_controls_are_escaped_and_ordinary_names_are_left_alone():
    assert plain("a\nb\x1b[2J\u202e") == r"a\nb\x1b[2J\u202e"
    assert plain('whisper@v3 <β> & "it\'s"') == 'whisper@v3 <β> & "it\'s"'


def test_the_mix_of_languages_is_no_change():
    total, change = pooled([Rates(9000, 900, 1000, 100), Rates(1000, 10, 9000, 90)])
    assert (total, change) == (Rates(10_000, 910, 10_000, 190), 0)


def test_a_value_that_always_has_most_violations_does_not_confine_a_rise():
    share = leading_share("length", [("short", Rates(1000, 550, 1000, 500)), ("long", Rates(1000, 50, 1000, 10))])
    assert (share.value, share.confines) == ("short", False)
