"""The long run: python -m tests.faults --faults 204 --seed 1"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.suite import Suite
from tests.support.clickhouse import ClickHouse
from tests.support.kafka import Kafka

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--faults", type=int, default=204)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

directory, began = Path(tempfile.mkdtemp(prefix="lavr-faults-")), time.monotonic()
print(f"Logs are in {directory}")
with Kafka(directory / "kafka") as kafka, ClickHouse(directory / "clickhouse") as clickhouse:
    suite = Suite(kafka, clickhouse, directory, options.seed)
    expected, stored = suite.run(
        suite.shuffled(options.faults), lambda *fault: print(f"{time.monotonic() - began:6.0f} s", *fault, flush=True)
    )
print("produced:", {outcome: count for outcome, count in expected.items() if isinstance(outcome, str)})
print("lost:", dict(expected - stored), "doubled:", dict(stored - expected))
sys.exit(expected != stored)
