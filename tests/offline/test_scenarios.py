import pytest

from monitor.errors import InputError
from monitor.offline.scenarios import hints_for, read_distractors, scenario_name


@pytest.mark.parametrize(
    ("spoken", "distractor", "mix"),
    [
        ("ko", "ja", "ko ja"),
        ("fr", "es", "fr es"),
        ("hi", "es", "hi es"),
        ("ko en", "ja", "ko ja"),
        ("en hi", "es", "hi es"),
        ("en", "es", "en es"),
        ("es", "fr", "es fr"),
        ("fr es", "ja", "fr es ja"),
    ],
)
def test_hints(spoken, distractor, mix):
    hints = {scenario: " ".join(hint) for scenario, hint in hints_for(tuple(spoken.split()), {}).items()}
    assert hints == {"no-hint": "", "correct": spoken, "distractor": distractor, "mix": mix}


def test_a_chosen_distractor_is_used_unless_it_is_spoken():
    chosen = read_distractors(["de-DE=Dutch"])
    assert hints_for(("de",), chosen)["distractor"] == ("nl",)
    assert hints_for(("de", "nl"), chosen)["distractor"] == ("es",)


@pytest.mark.parametrize("pair", ["de", "de=", "de=de-AT", "zh=zh-TW", "de=xx"])
def test_bad_distractors(pair):
    with pytest.raises(InputError):
        read_distractors([pair])


def test_spellings_of_a_scenario():
    names = ["No hint", "no_hint", "none", "Correct.", "mix-2", None]
    assert list(map(scenario_name, names)) == ["no-hint", "no-hint", "no-hint", "correct", "mix-2", None]
