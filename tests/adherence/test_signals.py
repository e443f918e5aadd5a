import pytest

from monitor import check
from monitor.adherence.markers import declare, split_output

CASES = [
    ("it", "", None, {"empty"}),
    ("it", " \n\u200b", None, {"empty"}),
    ("el", " [BLANK_AUDIO] ", None, {"empty", "markup"}),
    ("ja", "<|nospeech|><unk>", None, {"empty", "markup"}),
    ("en", "...", False, set()),
    ("pl", "Set a timer for ten minutes", False, {"ascii_only"}),
    ("hi,en", "kal subah utha dena", False, {"ascii_only"}),
    ("en,hi", "kal subah utha dena", False, set()),
    ("id", "Selamat pagi", False, set()),
    ("de", "12:30", False, set()),
    ("en", "♫ humming ♫", False, {"markup"}),
    ("en", "well done 👍🏽 1️⃣ 🇰🇷 ❤️", False, {"markup"}),
    ("en", "if a < b (or [c]) © 2020", False, set()),
    ("en", "(laughs) right", False, {"markup"}),
    ("ja", "<|ja|><|NEUTRAL|><|Speech|><|woitn|>電気を消して", False, {"markup"}),
    ("en", "<think>한국어인가?</think>Lights off", False, {"markup"}),
    ("en", "<|bos|>Lights off", False, {"markup"}),
    ("en", "Thank you. Thank you, thank you! Thank you", False, {"repetition"}),
    ("en", "Thank you. Thank you, thank you!", False, set()),
    ("en", "so I said it was, it was, it was, it was late", False, {"repetition"}),
    ("zh", "好的谢谢大家谢谢大家谢谢大家谢谢大家再见", False, {"repetition"}),
    ("hi", "का कि की कु के", False, set()),
    ("en", "Sooooo, 100000 it is.........", False, set()),
    ("en", "<|cy|>Bore da", False, {"markup", "declared_other"}),
    ("en", "language Korean<asr_text>불 꺼 줘", True, {"markup", "declared_other"}),
    ("en", "language None<asr_text>", None, {"markup", "empty"}),
    ("ko", declare(["Korean", "English"], "불 꺼 줘"), False, {"markup", "declared_other"}),
    ("ko,en", declare(["Korean", "English"], "불 꺼 줘"), False, {"markup"}),
]


@pytest.mark.parametrize(("languages", "text", "violation", "signals"), CASES)
def test_signals(languages, text, violation, signals):
    verdict = check(text, languages)
    assert (verdict.violation, set(verdict.signals)) == (violation, signals)
    assert verdict.reason == ("empty" if violation is None else None)


@pytest.mark.parametrize(
    ("language", "detected", "other"),
    [
        ("en-GB", "cy", True),
        ("en-GB", "welsh", True),
        ("en-GB", "en-US", False),
        ("zh-TW", "zh", False),
        ("zh-HK", "yue", False),
        ("nb", "nn", False),
        ("id", "ms", True),
        ("en", "und", False),
        ("en", "gibberish", False),
    ],
)
def test_a_detected_language_is_compared_without_script_or_region(language, detected, other):
    assert ("declared_other" in check("ok", [language], detected_language=detected).signals) == other


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (declare(["Traditional Chinese", "en"], "你好"), ("zh-Hant", "你好")),
        ("language Korean<asr_text>안녕", ("ko", "안녕")),
        ("<|startoftranscript|><|de|><|transcribe|><|0.00|> Hallo<|1.20|>", ("de", "Hallo")),
        ("<|pnc|>Hello", (None, "Hello")),
        (" language is hard ", (None, " language is hard ")),
    ],
)
def test_split_output(output, expected):
    assert split_output(output) == expected
    assert check(output, ["en"]).declared == expected[0]
