from concurrent.futures import ThreadPoolExecutor

from monitor.adapters.store.migrations import VERSION, migrate, stored_version
from monitor.adapters.store.secret import shared_secret
from monitor.adapters.store.server import Server
from tests.support.streams import refusal


def test_workers_that_start_at_once_agree_on_the_schema_and_the_secret(clickhouse_url):
    def start(_):
        database = Server(clickhouse_url, None, None)
        migrate(database)
        return stored_version(database), shared_secret(database)

    with ThreadPoolExecutor(3) as pool:
        [(version, secret)] = set(pool.map(start, range(3)))
    assert version == VERSION
    assert len(secret) == 64


def test_a_newer_store_is_refused(database, clickhouse_url):
    database.insert("schema_versions", [{"version": VERSION + 1}])
    for command in ("migrate", "report"):
        assert "upgrade lavr" in refusal(command, "--clickhouse", clickhouse_url)


def test_a_missing_store_is_not_an_empty_one(clickhouse_url, tmp_path):
    assert "lavr migrate" in refusal("alerts", "--clickhouse", clickhouse_url)
    assert "no store" in refusal("alerts", "--data", tmp_path / "typo")
