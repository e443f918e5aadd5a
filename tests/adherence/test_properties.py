"""Every fast path against a plain reading of the rule, one character at a time."""

import random
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor import Adjustment, Rule, check
from monitor.adherence import flags
from monitor.adherence.batch import CAUSES, SCRIPTS, Judge
from monitor.adherence.characters import reportable
from monitor.adherence.loops import looping
from monitor.adherence.markers import split_output
from monitor.adherence.normal_form import nfc
from monitor.adherence.reader import usual_characters
from monitor.adherence.repetition import repeats
from monitor.adherence.signals import REPETITION, SIGNALS, content_of
from monitor.adherence.tables import cldr

RULES = [
    Rule(),
    Rule("literal"),
    Rule(
        alphabets={
            "bn": Adjustment(forbid="ো"),
            "de": Adjustment(allow="é서", forbid="q!"),
            "ko": Adjustment(forbid="가"),
        }
    ),
]
TAGS = [
    "en",
    "de",
    "tr",
    "vi",
    "yo",
    "ru",
    "uk",
    "ar",
    "fa",
    "el",
    "hi",
    "bn",
    "ta",
    "th",
    "ko",
    "ja",
    "zh-CN",
    "zh-TW",
]
POOLS = [
    "abcqAQ  .!1\u200c\u00a0",
    "aceinoöéçßẞİıẹ\u0300\u0301\u0307\u0323\u0308\u212a=\u0338",
    "гиыїйі\u0301\u0306\u0308 ",
    "اويیکكهە\u0653\u0654\u064e\u0651ﻻ؟ ",
    "কে\u09be\u09cb\u09df\u09bc\u09cd।",
    "कनज\u095b\u093c\u094d ொ\u0bc6\u0bbe",
    "\u1100\u1161\u11a8가서 か\u3099が开開\uf900\ufa10。",
    "αά\u1f71\u037e\u0374\u0301ก\u0e48\u0e38",
    "a\0\ud800\udfff\ufffd\x07\U0010ffff¿’♪😀",
    ["<|ko|>", "<unk>", "[MUSIC]", "(", "<", " ", "e", "\u0301", "language German<asr_text>", "la "],
]
SHARED_JUDGE = Judge()

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
texts = st.one_of(st.text(), *(st.lists(st.sampled_from(pool)).map("".join) for pool in POOLS))
lists = st.lists(st.sampled_from(TAGS), min_size=1, max_size=3)
rules = st.sampled_from(RULES)


def random_rows(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        pool = [piece for pool in chance.sample(POOLS, chance.choice([1, 1, 2])) for piece in pool]
        text = "".join(chance.choices(chance.sample(pool, chance.randint(1, 6)), k=chance.choice([0, 1, 2, 4, 9, 40])))
        languages = tuple(chance.sample([*TAGS, "xx", "auto"], chance.choice([0, 1, 1, 1, 2, 3])))
        yield text, languages, chance.choice([None, None, "en", "ko", "?"])


def plain_reading(text, languages, rule):
    profile, transcript = rule.profile(languages), unicodedata.normalize("NFC", split_output(text)[1])
    if profile.reason or not any(map(content_of, transcript)):
        return None, ()
    offenders = [reportable(char) for char in transcript if rule.offence(char, profile.alphabets)]
    return bool(offenders), tuple(dict.fromkeys(offenders))


@seeded
@given(texts, lists, rules)
def test_nfc_and_nfd_agree(text, languages, rule):
    composed, decomposed = (check(unicodedata.normalize(form, text), languages, rule=rule) for form in ("NFC", "NFD"))
    assert composed == decomposed


@seeded
@given(texts, lists, st.sampled_from(TAGS), rules)
def test_adding_a_language_never_adds_an_offender(text, languages, added, rule):
    before = set(check(text, languages, rule=rule).characters)
    assert set(check(text, [*languages, added], rule=rule).characters) <= before
    assert set(check(text, [added, *languages], rule=rule).characters) <= before


@pytest.mark.parametrize("rule", RULES)
def test_check_agrees_with_a_plain_reading_as_it_learns(rule):
    for number, (text, _, _) in enumerate(random_rows(1, 12_000)):
        languages = [TAGS[number % len(TAGS)]]
        verdict = check(text, languages, rule=rule)
        assert (verdict.violation, verdict.characters) == plain_reading(text, languages, rule), (text, languages)


@pytest.mark.parametrize("tag", ["de", "ko", "ja", "zh-CN", "zh-HK"])
def test_the_characters_that_check_starts_with_are_allowed(tag):
    rule = RULES[-1]
    (alphabet,) = rule.profile([tag]).alphabets
    usual = usual_characters(rule, alphabet)
    assert len(usual) > 100
    assert [char for char in usual if rule.offence(char, [alphabet]) or not rule.is_settled(char)] == []


def assert_batch_agrees(judge, rows):
    texts, languages, detected = map(list, zip(*rows, strict=True))
    found = judge(texts, np.array([judge.profile(tags) for tags in languages]), detected)
    for index, (text, tags, heard) in enumerate(rows):
        verdict = check(text, tags, rule=judge.rule, detected_language=heard)
        mask = sum(1 << SIGNALS.index(signal) for signal in verdict.signals)
        assert (
            found.usable[index], found.scored[index], found.violation[index],
            CAUSES[found.cause[index]] or None, SCRIPTS[found.script[index]] or None,
            found.characters[index].tolist(), found.signals[index], found.length[index],
        ) == (
            verdict.language is not None, verdict.violation is not None, bool(verdict.violation),
            verdict.cause, verdict.script,
            [*map(ord, verdict.characters), 0, 0, 0][:3], mask & (int(found.examined[index]) | ~REPETITION), len(text),
        ), (text, tags, heard)  # fmt: skip


@pytest.mark.parametrize("rule", RULES)
def test_batches_of_any_size_agree_with_check(rule):
    judge = Judge(rule)
    for seed, size in enumerate([1, 2, 3, 30, 600, 8_000, 1]):
        assert_batch_agrees(judge, list(random_rows(seed, size)))


@seeded
@given(st.lists(st.tuples(texts, lists.map(tuple), st.none()), min_size=1, max_size=5))
def test_a_batch_of_arbitrary_text_agrees_with_check(rows):
    assert_batch_agrees(SHARED_JUDGE, rows)


@pytest.mark.parametrize("rule", RULES)
def test_long_texts_agree_with_check_when_only_an_end_tells_them_apart(rule):
    judge, chance = Judge(rule), random.Random(5)
    ends = ["", "", "", "a", "q", "é", "ß", "ÿ", "\x07", "(", "я", "<unk>"]
    for batch in range(1, len(TAGS), 4):  # each brings new alphabets
        rows = []
        for _ in range(400):
            middle = chance.choice("  1aö") * chance.choice([0, 1, 60, 61, 800, 801])
            rows.append((chance.choice(ends) + middle + chance.choice(ends), (chance.choice(TAGS[:batch]),), None))
        assert_batch_agrees(judge, rows)


def test_batches_agree_when_the_table_of_rows_overflows(monkeypatch):
    monkeypatch.setattr(flags, "MOST_ROWS", 64)
    judge = Judge()
    for seed in range(30):
        assert_batch_agrees(judge, list(random_rows(seed, 40)))


def test_batches_agree_with_more_alphabets_than_the_sieve_has_bits():
    judge, chance = Judge(), random.Random(4)
    listed = [(tag, letters) for tag, letters in cldr().letters.items() if letters]
    for start in range(0, 120, 20):
        rows = [
            ("".join(chance.choices(chance.choice([letters, "abc", chance.choice(listed)[1]]), k=4)), (tag,), None)
            for tag, letters in listed[: start + 20] * 5
        ]
        assert_batch_agrees(judge, rows)
    assert len({profile.alphabets for profile in judge.profiles}) > 64


def test_a_batch_agrees_when_one_text_brings_many_new_characters():
    syllables = "".join(map(chr, range(0xAC00, 0xD7A4)))
    assert_batch_agrees(Judge(), [(syllables, ("ko",), None), (syllables + "я", ("ko",), None)])


def test_repetition_agrees_with_a_backtracking_pattern():
    chance = random.Random(2)

    def phrase(longest):
        return "".join(chance.choices("abc d", k=chance.randint(0, longest)))

    samples = [phrase(9) + phrase(7) * chance.randint(2, 4) + phrase(9) for _ in range(3_000)]
    expected = [bool(re.search(r"(..+)\1\1\1", re.sub(" +", " ", f" {text} "))) for text in samples]
    assert 300 < sum(expected) < 2_700
    assert list(map(repeats, samples)) == expected
    assert looping(samples).tolist() == expected


def test_long_text_is_normalised_as_a_whole():
    text = "x".join(text for text, _, _ in random_rows(3, 4_000) if len(text) < 30)
    assert nfc(text) == unicodedata.normalize("NFC", text)
