import json

import pytest

from monitor.offline.hints import prompt
from tests.support.product import lavr


def test_the_default_is_p3():
    assert lavr("hint", "--languages", "ko,en").stdout == prompt(["ko", "en"], "P3") + "\n"


def test_style_thinking_and_json():
    printed = json.loads(lavr("hint", "--languages", "de-AT", "--style", "p1", "--think", "--json").stdout)
    assert printed == {"languages": ["de"], "prompt": prompt(["de"], "P1", think=True)}


def test_a_template_from_the_config(tmp_path):
    config = tmp_path / "lavr.toml"
    config.write_text('template = "Expect {languages}."')
    assert lavr("hint", "--languages", "ko,en", "--config", config).stdout == "Expect Korean and English.\n"


@pytest.mark.parametrize(("args", "cause"), [([], "--languages"), (["--languages", "ko,xx"], "'xx'")])
def test_bad_usage(args, cause):
    done = lavr("hint", *args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
