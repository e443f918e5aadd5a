import csv
import json

import jiwer
import pytest

from tests.offline.json_lines import dumps
from tests.support.product import lavr

GERMAN = [
    {"languages": ["de-DE"], "text": text, "reference": reference, "model": "m", "scenario": "correct"}
    for text, reference in [
        ("Danke sçhön!", "Danke schön."),
        ("guten Morgen", "Guten Morgen, Señora"),
        ("", "Bis später"),
        ("Ja.", "ja"),
    ]
]
# LAVR in tenths of a percent under correct, distractor and mix (Kim et al., arXiv 2606.17281)
PAPER = {
    "P1": {"en": (17, 225, 59), "ko": (0, 65, 73)},
    "P2": {"en": (19, 30, 18), "ko": (0, 62, 1)},
    "P3": {"en": (23, 20, 18), "ko": (0, 33, 0)},
}


def evaluated(rows, *args):
    done = lavr("eval", "-", "--json", *args, input=dumps(rows))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def picked(row, *names):
    return tuple(row[name] for name in names)


def test_scores():
    report = evaluated(GERMAN)
    [row] = report["rows"]
    assert picked(row, "language", "model", "scenario", "utterances") == ("de", "m", "correct", 4)
    assert picked(row, "lavr", "empty", "reference_lavr") == (0.25, 1, 0.25)
    assert row["lavr_interval"][0] < 0.25 < row["lavr_interval"][1]
    texts = ["danke schön", "guten morgen señora", "bis später", "ja"], ["danke sçhön", "guten morgen", "", "ja"]
    assert picked(row, "wer", "cer") == (jiwer.wer(*texts), jiwer.cer(*texts))
    assert [picked(each, "line", "characters") for each in report["worst"]] == [(1, ["ç"]), (3, []), (2, [])]


def test_as_written():
    [row] = evaluated(GERMAN, "--as-written")["rows"]
    assert row["cer"] == jiwer.cer([each["reference"] for each in GERMAN], [each["text"] for each in GERMAN])


def test_references_are_optional():
    [row] = evaluated([{"text": "서울"}, {"text": "Seoul"}], "--languages", "en")["rows"]
    assert picked(row, "lavr", "wer", "cer", "reference_lavr", "model") == (0.5, None, None, None, None)


def test_the_configured_rule_applies(tmp_path):
    config = tmp_path / "lavr.toml"
    config.write_text('[alphabets.de]\nallow = "ç"', encoding="utf-8")
    assert evaluated(GERMAN, "--config", config)["rows"][0]["violations"] == 0


def test_chain_of_thought_is_split_off_and_scored():
    prefixes = ["<|lang|>English, Korean<|/lang|>", "<|lang|>Korean<|/lang|>", "<|lang|>日本語<|/lang|>", ""]
    rows = [{"languages": "ko,en", "text": f"{prefix}새 app", "reference": "새 app"} for prefix in prefixes]
    [row] = evaluated(rows)["rows"]
    assert picked(row, "lavr", "cer", "declared", "declared_accuracy") == (0, 0, 3, 1 / 3)


def test_a_nemo_manifest():
    clip = {"audio_filepath": "a.wav", "text": "good day", "lang": "en"}
    done = lavr("eval", "-", "--json", input=dumps([clip | {"pred_text": "good 날"}, clip]))
    assert picked(json.loads(done.stdout)["rows"][0], "utterances", "lavr", "wer") == (1, 1, 0.5)
    assert "line 2: the field 'pred_text' is missing" in done.stderr


def test_the_papers_table_selects_p3():
    rows = [
        {"languages": language, "model": style, "scenario": scenario, "text": "да" if index < violations else "ok"}
        for style, languages in PAPER.items()
        for language, counts in languages.items()
        for scenario, violations in zip(("correct", "distractor", "mix"), counts, strict=True)
        for index in range(1000)
    ]
    selection = evaluated(rows, "--select")["selection"]
    assert [each["name"] for each in selection["ranking"]] == ["P3", "P2", "P1"]
    assert picked(selection["ranking"][0], "lavr", "gap") == pytest.approx((0.094 / 6, 0.018))


def test_a_silent_model_is_not_selected():
    rows = [
        {"languages": "en", "model": model, "scenario": scenario, "text": text}
        for model, texts in {"silent": ["", "", ""], "talks": ["ok", "ok", "да"]}.items()
        for scenario in ("correct", "distractor")
        for text in texts
    ]
    assert evaluated(rows, "--select")["selection"]["selected"] == "talks"


@pytest.mark.parametrize(("violations", "code", "word"), [(0, 0, "PASS"), (20, 1, "FAIL"), (3, 3, "INCONCLUSIVE")])
def test_comparing_two_files(tmp_path, violations, code, word):
    for name, bad in (("old.jsonl", 0), ("new.jsonl", violations)):
        rows = ({"clip": clip, "languages": "en", "text": "да" if clip < bad else "yes"} for clip in range(150))
        (tmp_path / name).write_text(dumps(rows))
    done = lavr("eval", "old.jsonl", "new.jsonl", "--compare", "old.jsonl,new.jsonl", cwd=tmp_path)
    assert done.returncode == code
    assert done.stdout.splitlines()[-1].startswith(word)


@pytest.mark.parametrize(("args", "code"), [([], 2), (["--allow-bad-rows"], 0)])
def test_bad_rows_are_named_and_the_rest_are_scored(args, code):
    bad = dumps([{"languages": "de"}, {"languages": "xx", "text": "a"}, {"text": "a"}, GERMAN[0] | {"text": 1}])
    done = lavr("eval", "-", "--json", *args, input=dumps(GERMAN) + "\n" + bad + "{oops\n")
    report = json.loads(done.stdout)
    assert (done.returncode, report["rows"][0]["utterances"], report["bad_rows"]) == (code, 4, 5)
    assert [problem["line"] for problem in report["problems"]] == [6, 7, 8, 9, 10]
    assert "line 7: unknown language 'xx'" in done.stderr


@pytest.mark.parametrize("text", ["", '{"text": "a"}\n'])
def test_nothing_to_score_is_never_a_success(text):
    done = lavr("eval", "-", "--allow-bad-rows", input=text)
    assert (done.returncode, done.stdout) == (2, "")


def test_the_table_keeps_code_switching_apart_and_puts_cer_first_where_it_belongs():
    rows = [{"languages": languages, "text": "a", "reference": "a"} for languages in ("de", "th", "en,ko")]
    single, switched = lavr("eval", "-", input=dumps(rows)).stdout.split("\n\n")[:2]
    assert [word for word in single.split() if word in ("WER", "CER")] == ["WER", "CER", "CER", "WER"]
    assert "en+ko" in switched
    assert switched.index("CER") < switched.index("WER")


def test_users_text_stays_text():
    rows = dumps([GERMAN[0] | {"model": "=1+1", "text": "ç|<b>\x1b[2J", "scenario": "a\x1bb"}])
    [row] = csv.DictReader(lavr("eval", "-", "--csv", input=rows).stdout.splitlines())
    assert picked(row, "model", "lavr", "lavr_high", "wer_low") == ("'=1+1", "1.0", "1.0", "")
    assert r"ç\|\<b\>" in lavr("eval", "-", "--markdown", input=rows).stdout
    assert "\x1b" not in lavr("eval", "-", input=rows).stdout
