import json
import tomllib
from pathlib import Path

import pytest

from monitor.alerting.health import Health
from monitor.config import Config
from tests.support.streams import ask, refusal, write_lines

EXAMPLE = Path(__file__).parents[2] / "examples" / "lavr.toml"


def test_the_example_config_reads_the_shapes_that_it_describes(tmp_path):
    def event(text):
        result = {"type": "Results", "is_final": True, "channel": {"alternatives": [{"transcript": text}]}}
        envelope = {"account": {"id": 7}, "received_at": "2026-01-01T10:00:00Z", "client": {"os": "ios"}}
        return envelope | {"model": "nova-3", "prompt_version": "p7", "asr": result}

    events = write_lines(tmp_path / "events", [event("at the café"), event("jalapeño")])
    settings = write_lines(tmp_path / "settings", [{"op": "c", "after": {"id": "7", "locales": json.dumps(["en-US"])}}])
    options = "--config", EXAMPLE, "--data", tmp_path / "store"
    ask("replay", events, "--settings", settings, *options)
    [row] = ask("report", *options, "--by", "platform")["rows"]
    assert (row["release"], row["platform"], row["utterances"], row["violations"]) == ("nova-3+p7", "ios", 2, 1)
    assert Config(tomllib.loads(EXAMPLE.read_text())).table("health", Health).lag_minutes == 10


def test_a_flag_wins_over_a_variable_and_that_over_the_file(tmp_path):
    config = tmp_path / "lavr.toml"
    config.write_text('languages = ["ko", "en"]')
    variables = {"LAVR_CONFIG": str(config)}
    assert ask("hint", env=variables)["languages"] == ["ko", "en"]
    variables["LAVR_LANGUAGES"] = "fr"
    assert ask("hint", env=variables)["languages"] == ["fr"]
    assert ask("hint", "--languages", "de", env=variables)["languages"] == ["de"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('event_topic = "x"', "did you mean 'events_topic'"),
        ("[limits]\nrelease = 5", "in [limits]; did you mean 'releases'"),
        ("[limits]\nreleases = 0", "at least 1"),
        ('[retention]\nminute_days = "many"', "[retention]"),
        ("kafka = localhost", "not TOML"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, text, message):
    (tmp_path / "lavr.toml").write_text(text)
    events = write_lines(tmp_path / "events", [])
    assert message in refusal("replay", events, "--config", tmp_path / "lavr.toml", "--data", tmp_path / "store")
