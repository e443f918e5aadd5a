import json
import subprocess
import sys

import pytest


def lavr_check(*arguments, stdin=None):
    command = [sys.executable, "-m", "monitor", "check", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)


def test_a_violation_is_highlighted_and_named():
    result = lavr_check("--languages", "de", "Danke sçhön")
    assert result.returncode == 1
    assert result.stdout.splitlines() == ["violation (letter)", "Danke s[ç]hön", "  ç U+00E7, Latin, not in German"]


@pytest.mark.parametrize(
    ("text", "line"),
    [("schön", "ok"), ("fine", "ok, with signals: ascii_only"), ("", "unscored: the text is empty")],
)
def test_anything_else_exits_0(text, line):
    result = lavr_check("--languages", "de,en", text)
    assert (result.returncode, result.stdout) == (0, f"{line}\n")


def test_broken_bytes_and_terminal_controls_are_shown_as_escapes():
    result = lavr_check("--languages", "en", b"a\xff \x1b[2J")
    assert result.returncode == 1
    assert "a[\\udcff] [\\x1b][2J" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--languages", "de,xx", "Tag"], "unknown language 'xx'"),
        (["--languages", "auto", "Tag"], "no language"),
        (["Tag"], "--languages"),
        (["--languages", "de"], "TEXT or --input"),
        (["--input", "missing.jsonl"], "missing.jsonl"),
    ],
)
def test_bad_usage_is_one_line(arguments, message):
    result = lavr_check(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_rule_comes_from_the_option_and_the_config(tmp_path):
    config = tmp_path / "lavr.toml"
    config.write_text('[alphabets.en]\nallow = "é"\n', encoding="utf-8")
    result = lavr_check("--config", config, "--rule", "literal", "--languages", "en", "--json", "Zoë’s café")
    assert json.loads(result.stdout)["characters"] == ["ë", "’"]


ROWS = r"""{"languages": ["de"], "text": "sçhön"}
{"languages": "de-CH,en;q=0.8", "text": "schön", "detected_language": "nl"}

not json
{"languages": ["de"], "text": 7}
{"languages": ["xx"], "text": "Tag"}
{"languages": ["de"], "text": "\ud800\u0000"}
{"text": "서울"}
"""


def test_a_file_gets_a_line_for_each_row():
    result = lavr_check("--input", "-", "--json", stdin=ROWS)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert [(row["line"], row["violation"], row["cause"], row["signals"], row["reason"]) for row in rows] == [
        (1, True, "letter", [], None),
        (2, False, None, ["declared_other"], None),
        (4, None, None, [], "unreadable"),
        (5, None, None, [], "unreadable"),
        (6, None, None, [], "unknown_language"),
        (7, True, "broken", [], None),
        (8, None, None, [], "unreadable"),
    ]
    assert "'text'" in rows[3]["problem"]
    assert rows[4]["unknown"] == "xx"


def test_languages_stand_in_for_rows_without():
    lines = lavr_check("--input", "-", "--languages", "ko", stdin=ROWS).stdout.splitlines()
    assert lines[0] == "1: violation (letter); ç U+00E7, Latin, not in German"
    assert lines[-1] == "8: ok"
    assert len(lines) == 7
