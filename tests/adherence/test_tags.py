import pytest

from monitor import check
from monitor.adherence import additions
from monitor.adherence.tables import cldr
from monitor.adherence.tags import counted_as, english_name, split_tags

SPELLINGS = {
    "en": "en-US en_us EN en_uk en-WL en_US.UTF-8 eng english English",
    "de": "de-DE de_AT@euro ger deu Deutsch de-1996 de-DE-u-co-phonebk",
    "he": "iw iw_IL",
    "id": "in",
    "jv": "jw",
    "nb": "no nb-NO norwegian",
    "fil": "tl tagalog",
    "or": "od-IN ory",
    "my": "myanmar",
    "es": "castilian es-419",
    "fa": "farsi pes_Arab prs",
    "zh": "zh zh-CN zh-SG cmn-hans-cn zh_HK_#Hans zho_Hans mandarin",
    "zh-Hant": "zh-TW zh_HK zh-MO zh-Hant-CN cmn-TW zh-rTW zh-CHT zh_TW_#Hant",
    "yue": "yue yue-Hant-HK zh-yue cantonese",
    "ar": "ar-x-gulf arb_Arab ar-001",
    "hi": "hin_Deva",
    "hi-Latn": "hi-Latn-IN",
    "ko": "kor_Hang ko-Kore",
    "ja": "jpn_Jpan ja_JP_#u-ca-japanese",
    "sr": "sr sr-RS sr-Cyrl",
    "sr-Latn": "b+sr+Latn sr_RS@latin sr_RS.UTF-8@latin sh sr-ME",
    "pa-Arab": "pa-PK",
    "ku-Arab": "ku-IQ",
    "azb": "azb_Arab",
    "fr": "fr-rCA",
    "th": "thai",
}


@pytest.mark.parametrize(("name", "tag"), [(name, tag) for name, tags in SPELLINGS.items() for tag in tags.split()])
def test_every_spelling_is_counted_under_one_name(name, tag):
    assert counted_as(tag) == counted_as(f" {tag} ") == name


@pytest.mark.parametrize(
    "tag",
    ["xx", "qaa", "german shepherd", "englsh", "none", "null", "unknown", "default", "ru-Latn", "x-foo", "42"],
)
def test_an_unknown_tag_is_named_and_spoils_the_whole_list(tag):
    verdict = check("Guten Tag", ["de", tag])
    assert (verdict.violation, verdict.reason, verdict.unknown) == (None, "unknown_language", tag)
    assert counted_as(tag) is None


@pytest.mark.parametrize("tag", ["auto", "multi", "und", "*", "", "AUTO", "und-Latn"])
def test_some_tags_name_no_language(tag):
    assert check("Guten Tag", [tag]).reason == "no_language"
    assert check("Guten Tag", [tag, "de"]).language == "de"


def test_a_huge_or_broken_tag_is_reported_in_a_form_that_can_be_stored():
    unknown = check("Tag", ["\ud800\0" + "x" * 10_000]).unknown
    assert unknown.startswith("\ufffd\ufffdx")
    assert len(unknown) == 100


@pytest.mark.parametrize(
    ("value", "tags"),
    [
        ("de", ("de",)),
        (" de , en,", ("de", "en")),
        ("de-CH,de;q=0.9,en;q=0.8", ("de-CH", "de", "en")),
        ("en;q=0.2, fr; Q=0.7, ko, ru;q=0", ("ko", "fr", "en")),
        ("de;en", ("de;en",)),
        ("", ()),
    ],
)
def test_split_tags(value, tags):
    assert split_tags(value) == tags


@pytest.mark.parametrize(
    ("tag", "name"),
    [("de-AT", "German"), ("zh-TW", "Traditional Chinese"), ("sr@latin", "Serbian (Latin)"), ("xx", "xx")],
)
def test_english_name(tag, name):
    assert english_name(tag) == name


def test_every_alphabet_is_reached_by_its_tag_and_by_its_english_name():
    keys = {*cldr().letters, *additions.LETTERS}
    assert len({key.split("-")[0] for key in cldr().letters}) >= 300
    assert [key for key in keys if counted_as(key) is None] == []
    languages = {key.split("-")[0] for key in keys} - {"asa", "gaa", "lzz", "rwk"}  # their names are as short as codes
    assert [code for code in languages if counted_as(english_name(code)) != counted_as(code)] == []
    assert [key for key in keys if counted_as(counted_as(key)) != counted_as(key)] == []
