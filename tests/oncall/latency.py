"""How long a page takes to reach Alertmanager's receiver after the minute that proves it.

Run `python -m tests.oncall.latency`. Traffic is live, and each minute starts another faulty release.
"""

import tempfile
import time
from datetime import datetime
from pathlib import Path

from tests.oncall.conftest import Inputs
from tests.oncall.rollout import Rollout
from tests.support.alertmanager import Alertmanager
from tests.support.kafka import Kafka
from tests.support.product import Worker
from tests.support.streams import in_order, traffic

RELEASES, EACH, FAULT = 5, 1200, 0.3


def measure(directory):
    with Kafka(directory / "kafka") as kafka, Alertmanager(directory / "alertmanager") as alertmanager:
        inputs = Inputs(kafka, partitions=4)
        with Worker(directory, *inputs.options, "--alertmanager", alertmanager.url):
            rollout, minutes = Rollout(), RELEASES + 4
            faulty = (
                traffic(f"r{n}", range(n + 1, minutes), FAULT, start=rollout.start, each=EACH) for n in range(RELEASES)
            )
            waiting, seen = in_order(rollout.stable(range(-30, minutes), EACH), *faulty), set()
            while waiting and len(seen) < RELEASES:
                now = time.time()
                due = [record for record in waiting if record["ts"] <= now * 1000]
                inputs.produce(due)
                del waiting[: len(due)]
                for alert in alertmanager.delivered(kind="regression", severity="page"):
                    if (release := alert["labels"]["release"]) not in seen:
                        seen.add(release)
                        delay = time.time() - datetime.fromisoformat(alert["startsAt"]).timestamp()
                        print(f"{release}: {delay:.1f} s", flush=True)
                time.sleep(0.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
