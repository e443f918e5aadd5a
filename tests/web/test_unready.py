"""`lavr run` serves before its store is usable."""

import asyncio

import aiohttp

from monitor.adapters.store.server import Server
from monitor.web.access import Listener
from monitor.web.server import serving
from tests.support.processes import HOST


def answers(database):
    async def fetch_all():
        found = []
        async with serving(database, Listener(HOST, 0, None), []) as url, aiohttp.ClientSession() as session:
            for path in ("/", "/release?release=1", "/api/overview"):
                async with session.get(url + path) as response:
                    found.append((response.status, await response.text()))
        return found

    return asyncio.run(fetch_all())


def test_a_server_without_the_schema(clickhouse_url):
    for status, text in answers(Server(clickhouse_url, None, None)):
        assert status == 503 and "store has no schema yet" in text


def test_a_server_that_is_down(own_clickhouse):
    own_clickhouse.kill()
    for status, text in answers(Server(own_clickhouse.database_url(), None, None)):
        assert status == 503 and "store does not answer" in text
