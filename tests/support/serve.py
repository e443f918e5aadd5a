"""`make services`: Kafka and ClickHouse in the foreground, with data that is discarded at the end."""

import argparse
import contextlib
import signal
import tempfile
from pathlib import Path

from tests.support.clickhouse import ClickHouse
from tests.support.kafka import Kafka
from tests.support.processes import MissingServiceError, wait_for


def serve(directory, kafka_port, clickhouse_port):
    with Kafka(directory / "kafka", kafka_port) as kafka, ClickHouse(directory / "ch", clickhouse_port) as clickhouse:
        kafka.create_topic("asr.events", partitions=4)
        kafka.create_topic("user.settings", config={"cleanup.policy": "compact"})
        print(
            f"Kafka       {kafka.address} (topics asr.events and user.settings)\n"
            f"ClickHouse  {clickhouse.url}\n\n"
            f"  .venv/bin/lavr run --kafka {kafka.address} --clickhouse {clickhouse.database_url('lavr')}\n\n"
            "Ctrl-C stops both and discards their data.",
            flush=True,
        )
        ended = wait_for(lambda: [each for each in (kafka, clickhouse) if not each.running], float("inf"), interval=1)
        raise RuntimeError(f"{type(ended[0]).__name__} stopped:\n{ended[0].log}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kafka-port", type=int, help="default: a free port")
    parser.add_argument("--clickhouse-port", type=int, help="default: a free port")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="lavr-services-") as directory:
        try:
            serve(Path(directory), options.kafka_port, options.clickhouse_port)
        except (MissingServiceError, RuntimeError) as error:
            parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
