"""A store of each released format must open whole in this version.

`python -m tests.store.test_formats` writes the archive of the current format. Never rewrite a released one.
"""

import json
import tarfile
import tempfile
from pathlib import Path

import pytest

from monitor.adapters.store.migrations import VERSION
from tests.support.product import lavr
from tests.support.streams import ask, in_order, totals, traffic, write_lines

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_released_store_opens_whole_and_goes_on(version, tmp_path):
    with tarfile.open(FORMATS / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    store, then = ("--data", tmp_path / "store"), json.loads((tmp_path / "expected.json").read_text())
    assert totals(ask("report", *store)) == totals(then["report"]) != {}
    assert [(a["id"], a["fired_at"]) for a in ask("alerts", *store)] == [
        (a["id"], a["fired_at"]) for a in then["alerts"]
    ]
    assert lavr("gate", "new", *store).returncode == 1
    with (tmp_path / "events.jsonl").open("a") as events:
        events.write(write_lines(tmp_path / "more", traffic("new", [70], 0.3)).read_text())
    summary = ask("replay", tmp_path / "events.jsonl", *store)
    assert (summary["counted_before"], summary["records"]["scored"]) == (then["report"]["records"]["scored"], 40)
    assert [a["id"] for a in summary["alerts"]] == [a["id"] for a in then["alerts"]]


def _write_archive(directory):
    events = in_order(traffic("old", range(70), 0.02, each=10), traffic("new", range(30, 70), 0.4, each=10))
    (directory / "lavr.toml").write_text("[retention]\nminute_days = 20000\nhour_days = 20000\nviolation_days = 20000")
    store = "--data", directory / "store"
    ask("replay", write_lines(directory / "events.jsonl", events), *store, "--config", directory / "lavr.toml")
    expected = {"report": ask("report", *store), "alerts": ask("alerts", *store)}
    (directory / "expected.json").write_text(json.dumps(expected))
    with tarfile.open(FORMATS / f"{VERSION}.tar.xz", "w:xz") as archive:
        for name in ("store", "events.jsonl", "expected.json"):
            archive.add(directory / name, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _write_archive(Path(scratch))
