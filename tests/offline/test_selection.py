import pytest

from monitor.errors import InputError
from monitor.offline.selection import select


def rates(correct, distractor, language="ko"):
    return {(language, "correct"): correct, (language, "distractor"): distractor}


def test_a_small_gap_alone_does_not_win():
    selection = select({"steady but bad": rates(0.5, 0.5), "good": rates(0.01, 0.03)})
    assert selection.selected == "good"
    assert "smallest sum" in selection.reason


def test_the_gap_decides_between_equal_means():
    assert select({"a": rates(0.0, 0.1), "b": rates(0.05, 0.05)}).selected == "b"


def test_skipping_a_hard_language_gains_nothing():
    selection = select({"a": rates(0.02, 0.02), "b": rates(0.01, 0.01) | rates(0.9, 0.9, "hi")})
    assert (selection.selected, selection.left_out) == ("b", ["hi correct", "hi distractor"])


def test_a_tie_is_called_one():
    assert select({"a": rates(0, 0), "b": rates(0, 0)}).reason == "tied with b"


@pytest.mark.parametrize("candidates", [{"a": rates(0, 0)}, {"a": rates(0, 0), "b": {("ko", "correct"): 0}}])
def test_too_little_to_choose_from(candidates):
    with pytest.raises(InputError, match="selection needs"):
        select(candidates)
