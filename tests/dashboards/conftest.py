"""A ClickHouse server with the stack's own users, and the demo's traffic in its `lavr` database."""

import os
import shutil
import time
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest

from monitor import check
from monitor.adapters.store.embedded import Embedded
from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.server import Server
from monitor.demo.traffic import Traffic
from monitor.service.demo import fill
from tests.support.clickhouse import ClickHouse, Databases

USERS = Path(__file__).parents[2] / "deploy/compose/clickhouse-users.xml"


@pytest.fixture(scope="session")
def stack_clickhouse(tmp_path_factory):
    """Makes a server with these passwords for the users `monitor` and `grafana`. `with` starts it."""

    def make(monitor_password, grafana_password):
        server = ClickHouse(tmp_path_factory.mktemp("stack"))
        (server.directory / "users.xml").write_text(
            "<clickhouse><profiles><default/></profiles><users><default><password/></default></users></clickhouse>"
        )
        (server.directory / "users.d").mkdir()
        shutil.copy(USERS, server.directory / "users.d")
        server.env = os.environ | {"MONITOR_PASSWORD": monitor_password, "GRAFANA_PASSWORD": grafana_password}
        server.as_monitor = Databases(server.url.replace("//", f"//monitor:{monitor_password}@"))
        server.as_grafana = Databases(server.url.replace("//", f"//grafana:{grafana_password}@"))
        return server

    return make


@pytest.fixture(scope="session")
def demo(stack_clickhouse, tmp_path_factory):
    """`ask` runs SQL as Grafana's user. `hindi` counts each release's Hindi without the pipeline or the store.

    TEST_EMBEDDED does without the server, which the engine of the stack's pinned version cannot start.
    """
    traffic = Traffic(int(time.time()) // 60)
    with ExitStack() as stack:
        if os.environ.get("TEST_EMBEDDED"):
            server, database = None, stack.enter_context(closing(Embedded(tmp_path_factory.mktemp("demo"))))
            ask = database.rows
        else:
            server = stack.enter_context(stack_clickhouse("one", "two"))
            database = Server(server.as_monitor.database_url("lavr"), None, None)
            ask = partial(server.as_grafana.query, database="lavr")
        migrate(database)
        fill(database, traffic)
        yield SimpleNamespace(server=server, ask=ask, end=traffic.present * 60, hindi=_count_hindi(traffic))


def _count_hindi(traffic):
    languages = {user: orjson.loads(value)["languages"] for user, value in traffic.settings()}
    counts = Counter()
    for minute in traffic.history:
        for user, value in traffic.events(minute):
            if languages[user][0] == "hi-IN" and (event := orjson.loads(value))["text"]:
                verdict, release = check(event["text"], languages[user]), event["release"]
                counts[release, "utterances"] += 1
                counts[release, "violations"] += verdict.violation
                counts[release, "Arabic"] += "\u0600" <= event["text"][0] <= "\u06ff"
                counts[release, "keheh"] += "ک" in verdict.characters[:3]
                for group in (event["labels"]["platform"], "short" if len(event["text"]) <= 15 else "longer"):
                    counts[release, group, "utterances"] += 1
                    counts[release, group, "violations"] += verdict.violation
    return counts
