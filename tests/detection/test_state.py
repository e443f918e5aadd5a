import dataclasses
import json
import math

import numpy as np
import pytest

from monitor.config import Config
from monitor.detection import Counts, Detector, Settings
from monitor.errors import InputError
from tests.detection.stream import DAY, START, Serving, Stream


def turmoil(stream, seed):
    """Releases come and go at random, with faults, gaps and tiny or huge volumes."""
    rng = np.random.default_rng(seed)
    for _ in range(25):
        servings = [
            Serving(
                f"v{release}",
                rng.choice([0.5, 30, 500, 1e6]),
                rng.choice([0, 0.01, 0.01, 0.01, 0.2, 1]),
                language,
                str(rng.choice(["Han", "Latin"])),
                {"empty": rng.choice([0, 0.002, 0.002, 0.3, 1])},
                rng.choice([0, 0.9, 1, 1]),
            )
            for release in rng.choice(4, rng.integers(1, 4), replace=False)
            for language in ["de", "hi", "ko"][: rng.integers(1, 4)]
        ]
        stream.run(rng.integers(1, 40), *servings).skip(int(rng.choice([0, 0, DAY - 30, DAY - 30, 3000 * DAY])))
        for row in (*stream.detector.standings(), *stream.detector.alerts()):
            assert math.isfinite(row.evidence)
    return stream


@pytest.mark.parametrize("seed", range(6))
def test_a_loaded_detector_continues_identically(seed):
    plain, reloaded = turmoil(Stream(seed), seed), turmoil(Stream(seed, reload_every=7), seed)
    assert plain.detector.dump() == reloaded.detector.dump()
    assert sorted(plain.alerts(), key=repr) == sorted(reloaded.alerts(), key=repr) != []
    assert plain.detector.standings() == reloaded.detector.standings()


def test_the_order_of_rows_does_not_matter():
    stream, forward, backward = Stream(), Detector(Settings()), Detector(Settings())
    servings = [Serving(name, rate=rate, language=tag) for name, rate in (("a", 0.01), ("b", 0.1)) for tag in "xyz"]
    for minute in range(40):
        rows = [stream.draw(serving) for serving in servings]
        forward.step(minute, rows, lambda _: {})
        backward.step(minute, rows[::-1], lambda _: {})
    assert forward.dump() == backward.dump()


def test_history_is_asked_for_once_an_hour():
    stream, detector, asked = Stream(), Detector(Settings()), []
    for minute in range(120):
        detector.step(minute, [stream.draw(Serving("v1"))], lambda hour: asked.append(hour) or {})
    assert asked == [0, 1]


def test_releases_long_gone_are_forgotten():
    detector = Detector(Settings())
    for minute in range(1000):
        rows = [Counts("de", name, 50, 0, 50, 0, {}, [0] * 5, [0] * 5) for name in ("v1", f"build {minute}")]
        detector.step(minute, rows, lambda _: {})
    names = {row.release for row in detector.standings()}
    assert {"v1", "build 999"} <= names
    assert len(names) < 300


def test_standings_are_flat():
    stream = Stream().run(20, Serving("v1"), Serving("v2", 50, 0.3))
    values = [value for row in stream.detector.standings() for value in dataclasses.astuple(row)]
    assert {type(value) for value in values} == {str, int, float, bool, type(None)}


def test_minutes_must_come_in_order():
    stream = Stream().run(2, Serving("v1"))
    with pytest.raises(ValueError, match="does not come after"):
        stream.detector.step(START, [stream.draw(Serving("v1"))], stream.history)


def test_a_damaged_or_newer_state_is_refused():
    saved = Stream().run(2, Serving("v1")).detector.dump()
    with pytest.raises(InputError, match="damaged"):
        Detector.load(Settings(), saved[:-5])
    with pytest.raises(InputError, match="format 2"):
        Detector.load(Settings(), json.dumps(json.loads(saved) | {"format": 2}).encode())


@pytest.mark.parametrize(
    "table", [{"min_change": -1}, {"min_change": math.nan}, {"page_evidence": 10}, {"pass_margin": 0}, {"baseline": ""}]
)
def test_a_bad_setting_is_named(table):
    with pytest.raises(InputError, match=next(iter(table))):
        Config({"detector": table}).table("detector", Settings)
