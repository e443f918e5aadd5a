from collections import Counter
from itertools import islice
from random import Random

import pytest

from monitor.adherence.markers import read_output
from monitor.adherence.tags import counted_as, english_name
from monitor.errors import InputError
from monitor.offline.hints import Wording
from monitor.offline.languages import known_languages
from monitor.offline.training import POOL, Examples, deal, read_counts, read_mixture

SPOKEN = (["ko"], ["hi", "en"], ["zh-TW"], ["no"])


def made(count, wording=None, seed=0, **options):
    examples = Examples(wording or Wording(), seed, **options)
    rows = ({"audio": "a.wav", "text": "words", "languages": SPOKEN[index % 4]} for index in range(count))
    return [examples.make(row) for row in rows]


def percent(items):
    counts = Counter(items)
    return {item: 100 * count / counts.total() for item, count in counts.items()}


def test_the_papers_mixture_and_counts():
    examples = made(10_000)
    wrong = [set(example["hint"]) - set(example["languages"]) for example in examples]
    mixture = {"no-hint": 10, "correct": 40, "distractor": 35, "mix": 15}
    assert percent(example["scenario"] for example in examples) == pytest.approx(mixture, abs=0.5)
    assert percent(map(len, filter(None, wrong))) == pytest.approx({1: 60, 2: 30, 3: 10}, abs=0.5)
    assert len(set().union(*wrong)) == 56


def test_each_hint_is_what_its_scenario_says_and_no_distractor_is_spoken():
    for example in made(2_000, pool=["zh", "nb", "en", "ko", "de", "fr"]):
        spoken, hint = set(example["languages"]), set(example["hint"])
        assert hint & spoken == (spoken if example["scenario"] in ("correct", "mix") else set())
        assert bool(hint - spoken) == (example["scenario"] in ("distractor", "mix"))
        assert not ("zh-Hant" in spoken and "zh" in hint)


def test_the_right_language_has_no_fixed_place():
    examples = made(1_000, mixture={"mix": 1}, counts={1: 1})
    first = percent(example["hint"][0] == "ko" for example in examples if example["languages"] == ("ko",))
    assert 40 < first[True] < 60


def test_chain_of_thought():
    examples = made(1_000, Wording(think=True))
    assert percent(example["scenario"] for example in examples) == {"distractor": 90, "no-hint": 10}
    for example in examples[:4]:
        answer = read_output(example["messages"][1]["content"])
        assert (tuple(map(counted_as, answer.declared)), answer.transcript) == (example["languages"], "words")


def test_every_name_in_the_pool_reads_back():
    assert known_languages(map(english_name, POOL)) == POOL


def test_a_share_under_one_in_a_hundred_is_still_dealt():
    assert percent(islice(deal({"a": 99.7, "b": 0.3}, Random(0)), 100_000))["b"] == pytest.approx(0.3, abs=0.05)


def test_shares_are_percentages_or_fractions():
    assert read_mixture("none=25%, mix=75%, correct=0") == {"no-hint": 25, "mix": 75}
    assert read_counts("1=0.7,2=0.3") == {1: 0.7, 2: 0.3}


@pytest.mark.parametrize("text", ["mix", "mix=50", "mixed=100", "mix=nan", "mix=110,correct=-10", "mix=50,mix=50"])
def test_bad_mixtures(text):
    with pytest.raises(InputError):
        read_mixture(text)


@pytest.mark.parametrize("pool", [["de"], ["de", "fr", "ko"], ["de", "fr", "xx"]])
def test_a_pool_that_cannot_fill_a_hint(pool):
    with pytest.raises(InputError):
        made(1, pool=pool)
