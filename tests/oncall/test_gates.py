"""The three verdicts, from the command and over HTTP."""

import json
import time
import urllib.error
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
import yaml

from monitor.adapters.store.log import Commit, Log, Range
from monitor.adapters.store.progress import verdict
from tests.oncall.rollout import AWKWARD, Rollout
from tests.support.processes import fetch
from tests.support.product import Worker, lavr
from tests.support.streams import in_order, traffic, write_lines

DEPLOY = Path(__file__).parents[2] / "deploy"
VERDICTS = {"good": "pass", AWKWARD: "fail", "tiny": "inconclusive", "unknown": "inconclusive"}
BEARER = {"Authorization": "Bearer t0ken"}


def replay(directory, store, shift=0):
    rollout = Rollout("good")
    bad = traffic(AWKWARD, range(shift - 30, shift), 0.3, start=rollout.start)
    tiny = traffic("tiny", range(shift - 2, shift), 0, start=rollout.start, each=3)
    events = write_lines(directory / "events.jsonl", in_order(rollout.healthy(shift), bad, tiny))
    assert lavr("replay", events, *store).returncode == 0
    return store


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    directory = tmp_path_factory.mktemp("gates")
    store = replay(directory, ["--data", directory / "data"])
    with Worker(directory, *store, "--token", "t0ken", command="serve") as server:
        server.store = store
        yield server


def call(server, path, body=None, headers=BEARER):
    try:
        return 200, json.loads(fetch(server.url + path, body and json.dumps(body).encode(), headers))
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


@pytest.mark.parametrize(("release", "expected"), VERDICTS.items())
def test_the_command_exits_with_the_verdict(served, release, expected):
    result = lavr("gate", release, *served.store, "--json")
    assert json.loads(result.stdout)["verdict"] == expected
    assert result.returncode == {"pass": 0, "fail": 1, "inconclusive": 3}[expected]


@pytest.mark.parametrize(("release", "expected"), VERDICTS.items())
def test_argo_reads_every_verdict_in_a_successful_answer(served, release, expected):
    template = next(yaml.safe_load_all((DEPLOY / "argo-rollouts.yaml").read_text()))
    path = urlsplit(template["spec"]["metrics"][0]["provider"]["web"]["url"]).path
    for status, body in (
        call(served, path, {"release": release}),
        call(served, f"{path}?{urlencode({'release': release})}"),
    ):
        assert (status, body["verdict"]) == (200, expected)


@pytest.mark.parametrize(("release", "expected"), VERDICTS.items())
def test_flagger_promotes_only_a_pass_and_rolls_back_only_a_failure(served, release, expected):
    hooks = yaml.safe_load((DEPLOY / "flagger.yaml").read_text())["spec"]["analysis"]["webhooks"]
    body = {"name": "asr", "namespace": "speech", "phase": "Progressing", "metadata": {"release": release}}
    statuses = {hook["type"]: call(served, urlsplit(hook["url"]).path, body)[0] for hook in hooks}
    assert statuses == {
        "confirm-promotion": 200 if expected == "pass" else 412,
        "rollback": 200 if expected == "fail" else 412,
    }


@pytest.mark.parametrize(
    "body", [{"name": "asr"}, {"metadata": None}, {"release": 7}, ["good"], {"release": "good", "stale_after": "0"}]
)
def test_a_bad_request_neither_promotes_nor_rolls_back(served, body):
    assert [call(served, f"/api/gate/flagger/{hook}", body)[0] for hook in ("confirm", "rollback")] == [400, 400]


def test_the_gates_need_the_token(served):
    assert call(served, "/api/gate?release=good", headers={})[0] == 401


def test_stale_data_cannot_pass_but_can_fail(tmp_path):
    store = replay(tmp_path, ["--data", tmp_path / "data"], shift=-20)
    stale = lavr("gate", "good", *store)
    assert (stale.returncode, stale.stdout.split()[:2]) == (3, ["inconclusive:", "stale:"])
    assert lavr("gate", "good", *store, "--stale-after", 30).returncode == 0
    assert lavr("gate", AWKWARD, *store).returncode == 1


def test_a_monitor_that_is_behind_or_dead_passes_nothing(database, clickhouse_url, tmp_path):
    replay(tmp_path, ["--clickhouse", clickhouse_url])
    log = Log(database, lambda _: None, lambda: None)

    def after_report(lag, age):
        assert log.append(Commit([Range("events@1", 0, 0, 0, lag=lag, event_time=int(time.time()) - age)], []))
        return verdict(database, "good", 15)

    assert after_report(lag=100, age=2).verdict == "pass"
    assert after_report(lag=100, age=600) == ("inconclusive", "the monitor is working through a backlog")
    assert after_report(lag=0, age=2).verdict == "pass"
    database.execute("ALTER TABLE commits UPDATE stored_at = stored_at - 360 WHERE 1", settings={"mutations_sync": 1})
    assert "no monitor has reported" in verdict(database, "good", 15).reason
    assert verdict(database, AWKWARD, 15).verdict == "fail"
