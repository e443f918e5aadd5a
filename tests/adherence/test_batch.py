import numpy as np
import pytest

from monitor import check
from monitor.adherence.batch import Judge
from monitor.adherence.signals import DECLARED_OTHER, REPETITION


def test_profiles_are_dense_and_describe_their_lists():
    judge = Judge()
    lists = [(), ("zh-TW", "en-US"), ("de", "xx"), ("zh-TW", "en-US"), ("auto",)]
    assert [judge.profile(tags) for tags in lists] == [0, 1, 2, 1, 3]
    assert [(each.language, each.languages, each.reason, each.unknown) for each in judge.profiles] == [
        ("", set(), "no_language", ""),
        ("zh-Hant", {"zh-Hant", "en"}, "", ""),
        ("", set(), "unknown_language", "xx"),
        ("", set(), "no_language", ""),
    ]


def test_an_empty_batch():
    assert Judge()([], np.array([], int), []).characters.shape == (0, 3)


def test_a_signal_counts_as_examined_only_where_it_was_looked_for():
    judge = Judge()
    english = judge.profile(("en",))
    found = judge(
        ["hi", "hi", "<|en|>hi", "<unk>hi", "hi"], np.array([english] * 4 + [0]), [None, "cy", None, "?", "cy"]
    )
    assert (found.examined & DECLARED_OTHER).astype(bool).tolist() == [False, True, True, False, False]
    assert (found.examined & REPETITION).astype(bool).tolist() == [True, True, True, True, False]


def test_a_large_batch_is_sampled_evenly_for_repetition():
    judge = Judge()
    found = judge(["over and over and over and over and out"] * 20_000, np.full(20_000, judge.profile(("en",))))
    sampled = np.flatnonzero(found.examined & REPETITION)
    assert 500 <= len(sampled) <= 1_000
    assert len(set(np.diff(sampled))) == 1
    assert np.flatnonzero(found.signals & REPETITION).tolist() == sampled.tolist()


@pytest.mark.parametrize("piece", ["Guten Tag. ", "\u0301\u0323", "<|", "<think>", " ", "é", "\0", "."], ids=ascii)
def test_very_long_text_gets_a_verdict(piece):
    text = piece * (200_000 // len(piece)) + "я"
    judge = Judge()
    found = judge(["gut", text, "gut"], np.full(3, judge.profile(("de",))))
    assert found.violation.tolist() == [False, True, False]
    assert ord("я") in found.characters[1]
    assert "я" in check(text, ["de"]).characters


def test_a_batch_of_nothing_but_punctuation():
    judge = Judge()
    found = judge(["?!"] * 1_500 + ["." * 3_000], np.full(1_501, judge.profile(("de",))))
    assert found.scored.all()
    assert not found.signals.any()
