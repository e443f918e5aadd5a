import pytest

from monitor.offline.normalisation import normalise


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "  Hello,\tWORLD!\n", "hello world"),
        ("en", "‘Don’t’ say 'well-known'", "don't say well known"),
        ("de", "Danke scho\u0308n, Straße", "danke schön straße"),
        ("hi", "मुझे हिन्दी पसंद है।", "मुझे हिन्दी पसंद है"),
        ("th", "น้ำ ที่นี่", "น้ำที่นี่"),
        ("zh", "我 喜欢 Python 编程，你呢？", "我喜欢 python 编程你呢"),
        ("ja", "はい、コーヒー です。", "はいコーヒーです"),
        ("ko", "내일 봐요.", "내일 봐요"),
        ("tr", "IŞIK İstanbul", "ışık istanbul"),
        ("en", "I İzmir", "i izmir"),
        ("fa", "می\u200cروم", "میروم"),
        ("en", "\ufeffgood ❤️ \x00day\ud800", "good day"),
    ],
)
def test_normalise(language, text, expected):
    assert normalise(text, language) == expected
