"""Real services for the tests. docs/development.md describes them."""

import contextlib
import os

import pytest

from tests.support.alertmanager import Alertmanager, Alerts
from tests.support.clickhouse import ClickHouse, Databases
from tests.support.kafka import Kafka
from tests.support.processes import LOG_TAIL, MissingServiceError
from tests.support.product import Worker
from tests.support.topics import Topics


@contextlib.contextmanager
def _started(service, tmp_path_factory):
    try:
        process = service(tmp_path_factory.mktemp(service.__name__.lower()))
    except MissingServiceError as error:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{service.__name__} cannot run here: {error}")
    with process:
        yield process


def _service_fixtures(name, service, client, variable):
    """`NAME` may be the service that `variable` names. `own_NAME` is always ours, so a test may kill it."""

    @pytest.fixture(scope="session", name=f"_{name}_process")
    def process(tmp_path_factory):
        with _started(service, tmp_path_factory) as started:
            yield started

    @pytest.fixture(scope="session", name=name)
    def shared(request):
        address = os.environ.get(variable)
        return client(address) if address else request.getfixturevalue(f"_{name}_process")

    @pytest.fixture(name=f"own_{name}")
    def own(request):
        started = request.getfixturevalue(f"_{name}_process")
        yield started
        started.thaw()
        started.start()

    return process, shared, own


_kafka_process, kafka, own_kafka = _service_fixtures("kafka", Kafka, Topics, "TEST_KAFKA")
_clickhouse_process, clickhouse, own_clickhouse = _service_fixtures(
    "clickhouse", ClickHouse, Databases, "TEST_CLICKHOUSE"
)
_alertmanager_process, alertmanager, own_alertmanager = _service_fixtures(
    "alertmanager", Alertmanager, Alerts, "TEST_ALERTMANAGER"
)


@pytest.fixture
def clickhouse_url(clickhouse):
    """For `--clickhouse`: a database that does not exist yet, and is dropped after the test."""
    url = clickhouse.database_url()
    yield url
    if isinstance(clickhouse, ClickHouse):
        clickhouse.thaw()
        clickhouse.start()
    clickhouse.query(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} SYNC")


@pytest.fixture
def start_worker(tmp_path):
    """Starts `lavr run ARGS` and returns the Worker. All are killed after the test; a failure shows their logs."""
    workers = []

    def start(*args, wait=True, **options):
        workers.append(Worker(tmp_path, *args, **options))
        return workers[-1].start(wait)

    yield start
    for worker in workers:
        worker.kill()
        print(f"--- {' '.join(worker.command)}\n{worker.log[-LOG_TAIL:]}")
