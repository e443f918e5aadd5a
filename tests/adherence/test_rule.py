import doctest
import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from monitor import Adjustment, Rule, check
from monitor.adherence.tables import cldr
from monitor.errors import InputError

CORRECT = [
    ("de", "GRÖẞE: „Übermäßig“ – 20 € für 3 m²"),
    ("de", "Thank uoy"),
    ("de-CH", "Die Straße"),
    ("en", "It’s № 5 at 20 °C… ＯＫ, ﬁne, Ⅳ"),
    ("es", "¡Qué año! ¿Vienes?"),
    ("ca", "coŀlecció"),
    ("nl", "Hè, wat een scène"),
    ("tr", "İZMİR'de hâlâ ılık, i̇zmir"),
    ("ro", "şi ţară, și țară"),
    ("vi", "Tôi muốn nghỉ một chút"),
    ("yo", "Ẹ káàárọ̀"),
    ("ru", "Старый за́мок и Wi-Fi"),
    ("uk", "Пʼять їжаків"),
    ("ky", "Февраль айында"),
    ("sr", "Ђак, đak"),
    ("ar", "هَلْ وصلت الساعة ٣؟ ﷺ ﻻ"),
    ("fa", "می\u200cخواهم ۲ کتاب بخرم"),
    ("ur", "آپ کہاں گئے؟"),
    ("pnb", "تسیں کتھے او"),
    ("arz", "عايز ڤيديو"),
    ("hi", "\u095bरा रुकिए। meeting ५ बजे है"),
    ("mag", "हम घर जा रहली हे"),
    ("el", "Τι ώρα είναι\u037e"),
    ("th", "วันนี้อากาศดีมากๆ"),
    ("ko", "Spotify에서 「봄날」 틀어 줘！"),
    ("ja", "時々コーヒーを飲みます。"),
    ("zh-CN", "明天几点开会？"),
    ("zh-TW", "ㄅㄆㄇ，明天幾點開會？"),
    ("zh-HK", "你哋喺邊度"),
    ("zh", "开会開會"),
    ("yue", "开会開會"),
    ("hi,en,de", "ठीक है, schön"),
]

WRONG = [
    ("de", "Grüße, garçon", "ç", "letter", "Latin"),
    ("en", "a piñata", "ñ", "letter", "Latin"),
    ("de", "İch", "İ", "letter", "Latin"),
    ("en", "turn оff", "о", "script", "Cyrillic"),
    ("en", "¿Ready?", "¿", "punctuation", "Latin"),
    ("en", "Ready？", "？", "punctuation", "Han"),
    ("en", "¿Qué? 불", "¿é불", "script", "Hangul"),
    ("en", "room ٣", "٣", "script", "Arabic"),
    ("en", "x\u0301", "\u0301", "letter", "Latin"),
    ("uk", "Это мы", "Эы", "letter", "Cyrillic"),
    ("ru", "Її нема", "Її", "letter", "Cyrillic"),
    ("sr-Latn", "да", "да", "script", "Cyrillic"),
    ("fa", "كي", "كي", "letter", "Arabic"),
    ("ar", "چرا", "چ", "letter", "Arabic"),
    ("hi", "ہاں", "ہاں", "script", "Arabic"),
    ("zh-CN", "明天開會", "開會", "letter", "Han"),
    ("zh-TW", "明天开会", "开会", "letter", "Han"),
    ("yue-HK", "开说", "开说", "letter", "Han"),
    ("ja", "你们", "你们", "letter", "Han"),
    ("ko", "韓國", "韓國", "script", "Han"),
    ("ko", "はい", "はい", "script", "Hiragana"),
    ("hi", "ठी\ufffd", "\ufffd", "broken", "Common"),
    ("en", "é \ud83d", "é\ufffd", "broken", "Common"),
    ("en", "a\0b", "\ufffd", "broken", "Common"),
    ("en", "a\x1bb", "\x1b", "broken", "Common"),
]


@pytest.mark.parametrize(("languages", "text"), CORRECT)
def test_correct_text_passes(languages, text):
    verdict = check(text, languages)
    assert (verdict.violation, verdict.characters, verdict.cause, verdict.script) == (False, (), None, None)


@pytest.mark.parametrize(("language", "text", "characters", "cause", "script"), WRONG, ids=ascii)
def test_a_violation_says_what_went_wrong(language, text, characters, cause, script):
    verdict = check(text, [language])
    assert verdict.violation is True
    assert (verdict.characters, verdict.cause, verdict.script) == (tuple(characters), cause, script)


def test_the_literal_rule_leaves_only_ascii_neutral():
    literal = Rule("literal")
    assert check("It’s 5 € or so…", ["en"], rule=literal).characters == ("’", "€", "…")
    assert check("It's 5 $ (or so)!", ["en"], rule=literal).violation is False
    assert check("¿Mañana?", ["es"], rule=literal).violation is False


def test_adjustments_hold_for_their_language_in_either_case():
    rule = Rule(alphabets={"english": Adjustment(allow="e\u0301"), "de-CH": Adjustment(forbid="ß q")})
    assert check("CAFÉ", ["en-GB"], rule=rule).violation is False
    assert check("café", ["de"], rule=rule).violation is True
    assert check("Maß Quark", ["de-CH"], rule=rule).characters == ("ß", "Q")
    assert check("Maß Quark", ["de-DE"], rule=rule).violation is False
    assert check("Maß Quark", ["de-CH", "en"], rule=rule).characters == ("ß",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("strict",), "unknown rule 'strict'"),
        (("default", {"xx": Adjustment(allow="é")}), "unknown language 'xx'"),
        (("default", {"en": Adjustment(allow="é", forbid="É")}), "both allows and forbids 'é'"),
    ],
)
def test_a_bad_rule_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Rule(*arguments)


def test_the_version_follows_the_meaning_of_the_rule():
    def version(tag, **adjustment):
        return Rule(alphabets={tag: Adjustment(**adjustment)}).version

    assert version("en", allow="éñ") == version("eng", allow="Ñ é")
    assert version("en") == Rule().version
    different = [version("en", allow="é"), version("en", forbid="é"), version("de", allow="é"), Rule("literal").version]
    assert len({*different, Rule().version}) == 5


def test_verdicts_do_not_change_under_one_version():
    """If only the fingerprint differs, raise `_REVISION` in rule.py. Then record both here."""
    rule = Rule()
    lists = [rule.profile([tag]).alphabets for tag in ("de", "uk", "fa", "hi", "ja", "zh-TW")]
    characters = [chr(code) for code in (*range(0x700), *range(0x2000, 0x1E000, 97))]
    offences = ",".join(rule.offence(char, alphabets) for alphabets in lists for char in characters)
    assert (rule.version, hashlib.sha256(offences.encode()).hexdigest()[:8]) == ("default-efe3cea7", "54217f5d")


def test_the_data_records_its_source():
    assert cldr().source["cldr"][0].isdigit()
    assert "Unicode-3.0" in cldr().source["licence"]


def test_checking_loads_nothing_heavy():
    program = "import sys, monitor; monitor.check('schön', ['de']).as_dict(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "monitor.adherence.rule" in loaded
    assert not {"numpy", "aiokafka", "faust", "chdb", "clickhouse_connect"} & set(loaded)


def test_the_examples_in_the_docs_hold():
    page = Path(__file__).parents[2] / "docs" / "python.md"
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0
