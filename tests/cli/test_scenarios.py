import json

from tests.offline.json_lines import dumps, loads
from tests.support.product import lavr

CLIP = {"audio_filepath": "a.wav", "text": "내일 meeting 있어요", "languages": ["ko", "en"], "duration": 1.5}


def test_a_manifest_goes_through_a_model_and_back_to_eval():
    rows = loads(lavr("scenarios", "-", "--style", "P1", "--style", "P3", input=dumps([CLIP])).stdout)
    assert [row["hint"] for row in rows] == [[], ["ko", "en"], ["ja"], ["ko", "ja"]] * 2
    assert {(row["clip"], row["duration"], row["reference"]) for row in rows} == {("a.wav", 1.5, CLIP["text"])}
    assert "Japanese" in rows[2]["prompt"]

    for row in rows:
        row["text"] = "あした" if (row["style"], row["scenario"]) == ("P1", "distractor") else row["reference"]
    report = json.loads(lavr("eval", "-", "--select", "--json", input=dumps(rows)).stdout)
    assert [row["lavr"] for row in report["rows"]] == [0, 0, 1, 0, 0, 0, 0, 0]
    assert report["selection"]["selected"] == "P3"


def test_rows_that_no_model_answered_do_not_score():
    done = lavr("eval", "-", input=lavr("scenarios", "-", input=dumps([CLIP])).stdout)
    assert (done.returncode, done.stdout, done.stderr.count("'text' is missing")) == (2, "", 4)


def test_a_bad_row_is_named_and_the_rest_are_expanded():
    done = lavr("scenarios", "-", "--distractor", "de=nl", input="audio,language\na.wav,xx\nb.wav,de\n")
    assert done.returncode == 2
    assert "line 2: unknown language 'xx'" in done.stderr
    assert [row["hint"] for row in loads(done.stdout)] == [[], ["de"], ["nl"], ["de", "nl"]]
