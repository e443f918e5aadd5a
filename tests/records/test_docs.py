import re
import tomllib
from pathlib import Path

from monitor.records.fields import presets
from tests.records.decoding import NOON, events

PAGE = (Path(__file__).parents[2] / "docs" / "input.md").read_text(encoding="utf-8")


def test_the_documented_mappings_work():
    own, vendor = (tomllib.loads(block)["event_fields"] for block in re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL))
    record = {"model": {"name": "m"}, "app": {"version": 5}, "result": {"hypotheses": [{"text": "Hej"}]}}
    batch = events(
        [record | {"created_at": NOON}], own, ["platform"], keys=[b"u"], headers=[[("prompt-version", b"p")]]
    )
    assert (batch.release, batch.text, batch.labels) == (["m+p+5"], ["Hej"], {"platform": ["unknown"]})

    result = {"is_final": True, "channel": {"alternatives": [{"transcript": "Hej"}]}}
    batch = events([{"user_id": 1, "asr": result | {"metadata": {"model_info": {"version": "v"}}}}], vendor)
    assert (batch.release, batch.text) == (["v"], ["Hej"])


def test_every_preset_is_documented():
    assert [name for name in presets() if f"| `{name}` |" not in PAGE] == []
