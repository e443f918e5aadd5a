import pytest

from monitor.errors import InputError
from monitor.offline.hints import NO_HINT, STYLES, prompt


def test_each_style_names_the_languages_in_its_own_way():
    prompts = {prompt(["ko-KR", "en"], style) for style in STYLES}
    assert len(prompts) == 3
    assert all("Korean" in text and "English" in text for text in prompts)


def test_the_default_leaves_room_for_other_languages():
    assert prompt(["ko", "en"]).endswith("a mix of Korean, English and other languages.")


def test_a_language_is_named_once():
    assert prompt(["en-US", "en-GB", "zh-TW", "auto"], template="{languages}") == "English and Traditional Chinese"


def test_no_language_is_no_hint():
    assert prompt([]) == prompt(["auto"], template="Use {languages}.") == NO_HINT


def test_only_the_placeholder_of_a_template_is_read():
    assert prompt(["de"], template='{"use": "{languages}"} {0} %s') == '{"use": "German"} {0} %s'


def test_thinking_is_asked_for_once():
    assert prompt(["de"], think=True).count("<|lang|>") == 1
    assert prompt(["de"], think=True, template="{languages}? <|lang|>") == "German? <|lang|>"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"languages": ["xx"]}, "'xx'"), ({"style": "P4"}, "'P4'"), ({"template": "{language}"}, "needs {languages}")],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        prompt(**{"languages": ["de"]} | options)
