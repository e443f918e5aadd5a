from collections import Counter as Tallies

import numpy as np
import orjson
import pyarrow as pa

from monitor.counting.counter import Counter, Pipeline
from monitor.counting.event_ids import RecentIds
from monitor.counting.places import Places
from monitor.limits import Limits
from monitor.records.batches import Raw
from tests.support.streams import DAY, KOREAN, START, event, german


def raw(records):
    return Raw([record if isinstance(record, bytes) else orjson.dumps(record) for record in records])


def count(events, settings=None, **pipeline):
    counter = Counter(Pipeline(**pipeline), "secret")
    counter.apply_settings(raw(german(10) if settings is None else settings))
    places = Places.of([(3, np.arange(len(events)) + 100)])
    return counter.count(counter.decode(raw(events), START), "stream", places, {3: RecentIds(1000)})


def sums(tally, *keys, column="records"):
    found = Tallies()
    for row in pa.table(tally.counts).to_pylist():
        found[tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]]] += row[column]
    return dict(found)


def test_every_record_ends_in_one_outcome_with_its_reason():
    events = [
        event(1, event_id="a", is_final=False),
        event(1, event_id="a"),
        event(1, event_id="a"),
        event(1, " "),
        event(99),
        event(1, languages=["xx-klingon"]),
        event(1, languages=["auto"]),
        event(1, ts=START + 500 * DAY),
        {"user_id": "u1"},
        b"{",
    ]
    assert sums(count(events), "outcome", "reason", "tag") == {
        ("skipped", "interim", ""): 1,
        ("scored", "", ""): 1,
        ("skipped", "repeated_event_id", ""): 1,
        ("unscored", "empty", ""): 1,
        ("unscored", "no_settings", ""): 1,
        ("unscored", "unknown_language", "xx-klingon"): 1,
        ("unscored", "no_language", ""): 1,
        ("rejected", "bad_timestamp", ""): 1,
        ("rejected", "missing_field", ""): 1,
        ("rejected", "not_json", ""): 1,
    }


def test_an_utterance_is_checked_against_all_languages_and_counted_under_the_first():
    settings = [{"user_id": 7, "languages": ["zh-TW", "ko"]}]
    events = [event(0, text) | {"user_id": "7"} for text in (KOREAN, "Привет")]
    assert sums(count(events, settings), "language", "script") == {("zh-Hant", ""): 1, ("zh-Hant", "Cyrillic"): 1}


def test_a_change_of_settings_applies_from_its_own_time():
    settings = [{"user_id": "u1", "languages": [tag], "ts": ts} for tag, ts in (("de", START), ("ko", START + 10))]
    events = [event(1, KOREAN, START + delay) for delay in (-1, 9, 10)]
    assert sums(count(events, settings), "language", "reason", "cause") == {
        ("", "no_settings", ""): 1,
        ("de", "", "script"): 1,
        ("ko", "", ""): 1,
    }


def test_a_violation_keeps_its_position_and_three_characters_but_no_text_or_user_id():
    [violation] = pa.table(count([event(1), event(2, KOREAN)]).violations).to_pylist()
    assert (violation["partition"], violation["offset"], violation["vote"]) == (3, 101, True)
    assert "".join(map(chr, violation["code_points"])) == KOREAN[:3]
    assert "u2" not in str(violation)


def test_a_vote_cast_first_elsewhere_is_withdrawn():
    tally = count([event(1, KOREAN), event(1, KOREAN), event(2, KOREAN)])
    assert sums(tally, "cause", column="eligible") == {"script": 2}
    first = tally.violations["user"].to_numpy()[:1]
    assert sums(tally.without_votes_of(first, np.array([START // DAY])), "cause", column="eligible") == {"script": 1}
    assert sums(tally.without_votes_of(first, np.array([5])), "cause", column="eligible") == {"script": 2}


def test_dimensions():
    events = [
        event(1, "Ja", labels={"os": "ios", "secret": "x"}),
        event(1, "x" * 30, hint=["de-AT"]),
        event(1, "x" * 90, hint=["de", "nl"]),
        event(1, "Ja", hint=["nl"]),
    ]
    assert set(sums(count(events, labels=("os",)), "length", "hint", "labels")) == {
        ("short", "none", '{"os":"ios"}'),
        ("medium", "correct", '{"os":""}'),
        ("long", "mix", '{"os":""}'),
        ("short", "distractor", '{"os":""}'),
    }


def test_what_passes_a_bound_is_counted_under_its_own_name():
    flood = [event(1, release=f"r{n}", labels={"os": f"v{n}"}) for n in (1, 2, 3, 4, 1)]
    tally = count(flood, labels=("os",), limits=Limits(releases=2, label_values=1))
    assert sums(tally, "release") == {"r1": 2, "r2": 1, "(other)": 2}
    assert sums(tally, "labels") == {'{"os":"v1"}': 2, '{"os":"(other)"}': 3}
    lists = count([event(1), event(1, languages=["fr"])], limits=Limits(language_lists=1))
    assert sums(lists, "reason") == {"": 1, "too_many_language_lists": 1}
    users = count([event(n) for n in range(10)], limits=Limits(users=6))
    assert sums(users, "reason") == {"": 6, "too_many_users": 4}


def test_a_user_who_is_not_held_is_counted_but_cannot_vote():
    tally = count([event(99, KOREAN, languages=["de"])] * 2, limits=Limits(users=10))
    assert sums(tally, "cause") == {"script": 2}
    assert sums(tally, "cause", column="eligible") == {"script": 0}
