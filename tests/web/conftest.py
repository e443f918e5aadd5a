import os
from types import SimpleNamespace

import orjson
import pytest
from playwright.sync_api import sync_playwright

from tests.support.processes import MissingServiceError, require_program
from tests.support.product import Worker, lavr


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: while Playwright runs, no other event loop can."""
    try:
        path = require_program("chromium", "chromium-browser", "google-chrome")
    except MissingServiceError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A tab. The test fails if anything in it breaks the Content-Security-Policy or opens a dialog."""
    complaints = []
    tab = browser.new_page()
    tab.on("console", lambda message: "status of" in message.text or complaints.append(message.text))
    tab.on("dialog", complaints.append)
    yield tab
    tab.close()
    assert complaints == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The served demo, and the report that it printed."""
    directory = tmp_path_factory.mktemp("demo")
    report = orjson.loads(lavr("demo", "--data", directory / "store", "--json").stdout)
    with Worker(directory, "--data", directory / "store", command="serve") as server:
        yield SimpleNamespace(url=server.url, store=directory / "store", report=report)


@pytest.fixture
def site(tmp_path, clickhouse_url):
    """A served store that starts empty. `replay` adds events, which are in German unless they say otherwise."""

    def replay(events, *options):
        defaults = ({"user_id": f"u{n}", "languages": ["de"], "text": "Danke"} for n in range(len(events)))
        lines = b"\n".join(orjson.dumps(default | event) for default, event in zip(defaults, events, strict=True))
        done = lavr("replay", "-", "--clickhouse", clickhouse_url, *options, input=lines.decode())
        assert done.returncode == 0, done.stderr

    assert lavr("migrate", "--clickhouse", clickhouse_url).returncode == 0
    with Worker(tmp_path, "--clickhouse", clickhouse_url, command="serve") as server:
        yield SimpleNamespace(url=server.url, replay=replay, json=lambda path: orjson.loads(server.get(path)))
