import gzip
import json

import pytest

from tests.support.product import lavr
from tests.support.streams import (
    DAY,
    HOUR,
    KOREAN,
    START,
    ask,
    event,
    german,
    in_order,
    refusal,
    totals,
    traffic,
    write_lines,
)


@pytest.fixture
def store(tmp_path):
    return "--data", tmp_path / "store"


def test_replay_reports_rates_and_says_what_would_have_fired(store, tmp_path):
    old, new = traffic("old", range(90), 0.02), traffic("new", range(60, 90), 0.2)
    result = lavr("replay", write_lines(tmp_path / "events", [*in_order(old, new), "", "not json"]), *store)
    assert "line 4802" in result.stderr
    assert "still firing  page" in result.stdout
    report = ask("report", *store)
    wrong = {name: sum(e["text"] == KOREAN for e in events) for name, events in (("old", old), ("new", new))}
    assert report["records"] == {"scored": 4800, "unscored": 0, "skipped": 0, "rejected": 1}
    assert totals(report) == {("de", "old"): (3600, wrong["old"]), ("de", "new"): (1200, wrong["new"])}
    ours, theirs = report["rows"]
    assert (theirs["baseline"], theirs["relative_change"], ours["baseline"]) == (None, None, "old")
    assert ours["relative_change"] == pytest.approx(3 * wrong["new"] / wrong["old"] - 1)
    assert 0 < ours["relative_change_low"] < ours["relative_change"] < ours["relative_change_high"]
    alerts = ask("alerts", *store)
    assert [(a["kind"], a["language"], a["release"], a["severity"], a["resolved_at"]) for a in alerts] == [
        ("regression", "de", "new", severity, None) for severity in ("warn", "page")
    ]
    assert alerts[0]["fired_at"].startswith("2026-01-01T01:")
    window = ask("report", *store, "--since", "2026-01-01T00:50Z", "--until", "2026-01-01T02:05+01:00")
    assert [row["utterances"] for row in window["rows"]] == [200, 600]


def test_the_same_records_count_once_under_any_name(store, tmp_path):
    def replay(path, **options):
        summary = ask("replay", path, "--settings", settings, *store, **options)
        return summary["records"]["scored"], summary["records"]["skipped"], summary["counted_before"]

    settings = write_lines(tmp_path / "settings", german(100))
    events = [event(n, event_id=f"e{n}") for n in range(50)]
    first = write_lines(tmp_path / "first", events[:30])
    assert replay(first) == (30, 0, 0)
    (tmp_path / "copy.gz").write_bytes(gzip.compress(first.read_bytes().replace(b"\n", b"\r\n")))
    assert replay(tmp_path / "copy.gz") == (0, 0, 30)
    assert replay(write_lines(tmp_path / "grown", [*events[:40], events[3]])) == (10, 1, 30)
    assert replay(write_lines(tmp_path / "forked", events[:20] + events[40:])) == (10, 0, 20)
    assert replay("-", input="\n".join(map(json.dumps, events[:35]))) == (0, 0, 35)
    assert totals(ask("report", *store)) == {("de", "r1"): (50, 0)}


def test_a_mistake_in_the_command_does_not_use_up_the_file(store, tmp_path):
    events, settings = write_lines(tmp_path / "events", [event(1)]), write_lines(tmp_path / "settings", german(2))
    assert "--settings" in refusal("replay", events, *store)
    assert "no usable settings" in refusal("replay", settings, "--settings", events, *store)
    assert "usable events" in refusal("replay", settings, "--settings", settings, *store)
    assert ask("replay", events, "--settings", settings, *store)["records"]["scored"] == 1


def test_user_ids_that_do_not_join_are_a_warning_that_names_the_field(store, tmp_path):
    events = write_lines(tmp_path / "events", [event(n) for n in range(10)])
    replay = lavr("replay", events, "--settings", write_lines(tmp_path / "settings", german(1)), *store)
    for result in (replay, lavr("report", *store, "--json")):
        assert "90% of the records were not scored" in result.stderr
        assert "user_id" in result.stderr


def test_a_second_replay_backtests_other_detector_settings(store, tmp_path):
    events = write_lines(
        tmp_path / "events", in_order(traffic("a", range(130), 0.2), traffic("b", range(5, 130), 0.01))
    )
    assert ask("replay", events, *store)["alerts"] == []
    pinned = ask("replay", events, *store, "--baseline", "b")["alerts"]
    assert (pinned[0]["release"], pinned[0]["fired_at"][:13]) == ("a", "2026-01-01T00")
    assert "'typo' has no scored events" in lavr("replay", events, *store, "--baseline", "typo").stderr


def test_rates_under_different_rules_are_kept_apart(store, tmp_path):
    lavr("replay", write_lines(tmp_path / "a", traffic("old", range(60), 0.02)), *store)
    lavr("replay", write_lines(tmp_path / "b", traffic("new", range(30, 60), 0.5)), *store, "--rule", "literal")
    rows = ask("report", *store)["rows"]
    assert len({row["rule"] for row in rows}) == 2
    assert [row["baseline"] for row in rows] == [None, None]
    assert ask("alerts", *store) == []


def test_report_splits_by_labels_length_and_hint(store, tmp_path):
    events = [
        event(1, KOREAN, languages="de", hint=["ko"], labels={"os": "ios"}),
        event(2, "Ja", languages="de", labels={"os": "=cmd"}),
    ]
    lavr("replay", write_lines(tmp_path / "events", events), *store, "--labels", "os")
    rows = ask("report", *store, "--by", "os,hint", "--by", "length")["rows"]
    assert [(row["os"], row["hint"], row["length"], row["lavr"]) for row in rows] == [
        ("=cmd", "none", "short", 0),
        ("ios", "distractor", "short", 1),
    ]
    assert "the store has length, hint, os" in refusal("report", *store, "--by", "region")


def test_a_habit_is_learnt_from_a_trusted_release_and_never_from_a_faulty_one(store, tmp_path):
    def daily(user, text, release):
        return [event(user, text, START + day * DAY + 2 * HOUR, release, languages=["de"]) for day in range(5)]

    days = [day * 1440 + minute for day in range(5) for minute in range(110, 130)]
    victims = [daily(f"victim{n}", "Привет", "bad") for n in range(60)]
    events = in_order(traffic("good", [0, *days], 0), daily("bilingual", "नमस्ते", "good"), *victims)
    lavr("replay", write_lines(tmp_path / "events", events), *store)
    report = ask("report", *store)
    bad, good = report["rows"]
    assert bad["lavr"] == bad["lavr_with_habit"] == 1
    assert (good["violations"], round(good["lavr_with_habit"] * good["utterances"])) == (5, 3)
    assert report["unset_languages"] == [{"language": "de", "script": "Devanagari", "seems_to_speak": "hi", "users": 1}]
    users = [{"user_id": f"u{name}", "languages": ["de"]} for name in ("bilingual", "victim1")]
    hint = "hint", "--settings", write_lines(tmp_path / "settings", users), *store, "--user"
    assert [ask(*hint, user["user_id"])["languages"] for user in users] == [["de", "hi"], ["de"]]


def test_sql_reads_and_cannot_write(store, tmp_path):
    lavr("replay", write_lines(tmp_path / "events", [event(1, languages="de", release="a\x1b[2Jb")]), *store)
    assert ask("sql", "SELECT sum(utterances) AS n FROM hour_counts;", *store) == [{"n": 1}]
    assert "readonly" in refusal("sql", "TRUNCATE TABLE commits", *store)
    assert "\x1b" not in lavr("report", *store).stdout


def test_output_is_utf8_in_any_locale(store, tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ask("replay", write_lines(tmp_path / "events", [event(1, languages="de", release="größer")]), *store)
    assert "größer" in lavr("report", *store, env=ascii_only).stdout
    assert "größer" in lavr("report", "--csv", *store, env=ascii_only).stdout


def test_the_demo_finds_its_regression_and_nothing_else():
    demo = ask("demo")
    assert [(a["release"], a["language"], a["severity"], a["script"]) for a in demo["alerts"]] == [
        ("4.2.0-canary", "hi", severity, "Arabic") for severity in ("warn", "page")
    ]
