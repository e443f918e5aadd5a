import re
import tomllib
from dataclasses import asdict
from pathlib import Path

from monitor.alerting.health import Health
from monitor.detection.counts import KINDS

ROOT = Path(__file__).parents[2]
ALERTS = (ROOT / "docs" / "alerts.md").read_text(encoding="utf-8")


def test_every_kind_has_a_section_in_the_runbook():
    on_itself = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \| (?:page|warn)", ALERTS, re.MULTILINE)))
    from_prometheus = re.findall(r"kind: (\w+)", (ROOT / "deploy" / "prometheus-rules.yml").read_text())
    sections = re.findall(r"^## (\w+)", (ROOT / "docs" / "runbook.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(sections) == {*KINDS, *on_itself, *from_prometheus, "test"}


def test_the_documented_thresholds_are_the_defaults():
    [table] = re.findall(r"```toml\n(.*?)```", ALERTS, re.DOTALL)
    assert tomllib.loads(table)["health"] == asdict(Health())
