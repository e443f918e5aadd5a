"""Every query of every dashboard, run as Grafana's user on the demo's data."""

import re
from datetime import UTC, datetime

import orjson
import pytest
import yaml
from pytest import approx

from dashboards.source.__main__ import files
from monitor.adapters.store.alerts import save_episodes
from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.server import Server
from monitor.alerting.episodes import Episode
from monitor.demo.traffic import CANARY, ESTABLISHED, PATCH
from tests.dashboards.grafana import BOARDS, FOLDER, QUERIES, expand
from tests.support.product import lavr

DAY = 86_400
RECORDS = 120_000
CHECKS = {}


def expects(*names):
    """Registers the check of these queries' rows, with the canary and Hindi chosen."""
    return lambda check: CHECKS.update(dict.fromkeys(names, check))


def run(demo, name, step=900, **chosen):
    [(rule,)] = map(dict.values, demo.ask("SELECT DISTINCT rule FROM standings"))
    variables = {"rule": rule, "release": CANARY, "language": "hi"} | chosen
    return demo.ask(expand(QUERIES[name], demo.end - DAY + 17, demo.end + DAY // 24, step, **variables))


def rate(demo, *key):
    return demo.hindi[*key, "violations"] / demo.hindi[*key, "utterances"]


def column(rows, name):
    return [row[name] for row in rows]


def minutes_before_end(time, demo):
    return (demo.end - datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()) / 60


@expects("overview/Firing alerts")
def _(rows, demo):
    assert [(row["severity"], row["release"], row["language"], row["script"]) for row in rows] == [
        ("page", CANARY, "hi", "Arabic")
    ]


@expects("overview/Change in LAVR against the baseline")
def _(rows, demo):
    cells = {(row["language"], row["release"]): row["cell"] for row in rows}
    assert len(rows) == len(cells) == 27
    assert rows[0]["cell"] == f"{rate(demo, CANARY) / rate(demo, ESTABLISHED) - 1:+.0%} failing"
    assert cells["hi", ESTABLISHED] == f"LAVR {rate(demo, ESTABLISHED):.2%} baseline"
    assert cells["uk", CANARY].endswith("% not enough data")


@expects("overview/LAVR in all languages together")
def _(rows, demo):
    assert set(column(rows, "release")) == {ESTABLISHED, PATCH, CANARY}
    assert column(rows, "time") == sorted(column(rows, "time"))
    canary = sorted(row["lavr"] for row in rows if row["release"] == CANARY)
    assert 0.03 < canary[len(canary) // 2] < 0.07


@expects("overview/Coverage", "pipeline/Coverage")
def _(rows, demo):
    assert [(row["outcome"], row["reason"]) for row in rows] == [("scored", ""), ("unscored", "empty")]
    assert sum(column(rows, "records")) == RECORDS
    assert rows[1]["share"] == approx(rows[1]["records"] / RECORDS)


@expects("overview/$rule", "release/$rule")
def _(rows, demo):
    assert rows == demo.ask("SELECT DISTINCT rule FROM minute_counts")


@expects("release/$release")
def _(rows, demo):
    assert column(rows, "release") == [CANARY, PATCH, ESTABLISHED]


@expects("release/$language")
def _(rows, demo):
    assert column(rows, "tag") == ["(all)", "ar", "de", "en", "es", "fr", "hi", "ja", "ko", "uk"]


@expects(*(f"{board}/@Releases" for board in BOARDS))
def _(rows, demo):
    began = {ESTABLISHED: 300, PATCH: 180, CANARY: 90}
    found = {row["text"]: minutes_before_end(row["time"], demo) for row in rows}
    assert found == {f"Release {release} began": age for release, age in began.items()}


@expects(*(f"{board}/@Alerts" for board in BOARDS))
def _(rows, demo):
    assert sorted(column(rows, "text")) == [f"page regression {CANARY} hi", f"warn regression {CANARY} hi"]


@expects("release/Latest verdict")
def _(rows, demo):
    assert rows == [{"verdict": "failing"}]


@expects("release/Baseline")
def _(rows, demo):
    assert rows == [{"against": ESTABLISHED}]


@expects("release/Evidence of a regression")
def _(rows, demo):
    assert len(rows) == 1 and rows[0]["evidence"] > 1000


@expects("release/Against its baseline")
def _(rows, demo):
    [row] = rows
    assert (row["verdict"], row["baseline"]) == ("failing", ESTABLISHED)
    assert (row["utterances"], row["violations"]) == (
        demo.hindi[CANARY, "utterances"],
        demo.hindi[CANARY, "violations"],
    )
    assert (row["LAVR"], row["baseline LAVR"]) == approx((rate(demo, CANARY), rate(demo, ESTABLISHED)))
    assert 5 < row["95% low"] < row["change"] < row["95% high"]


@expects("release/LAVR")
def _(rows, demo):
    sizes = column(run(demo, "release/Utterances"), "utterances")
    for release in (CANARY, ESTABLISHED):
        found = sum(row["lavr"] * size for row, size in zip(rows, sizes, strict=True) if row["release"] == release)
        assert found == approx(demo.hindi[release, "violations"])


@expects("release/Utterances")
def _(rows, demo):
    assert sum(column(rows, "utterances")) == demo.hindi[CANARY, "utterances"] + demo.hindi[ESTABLISHED, "utterances"]


@expects("release/Violations by script")
def _(rows, demo):
    assert list(rows[0].values()) == ["Arabic", "script", demo.hindi[CANARY, "Arabic"], 0]
    assert sum(column(rows, "in the baseline")) == demo.hindi[ESTABLISHED, "violations"]


@expects("release/Characters")
def _(rows, demo):
    assert {"character": "ک", "code": "U+06A9", "violations": demo.hindi[CANARY, "keheh"]} in rows[:3]


@expects("release/Signals")
def _(rows, demo):
    [empty] = [row for row in rows if row["signal"] == "empty"]
    assert 0.001 < empty["in the release"] < 0.01 and empty["in the baseline"] == approx(0.004, abs=0.001)


@expects("release/LAVR by utterance length")
def _(rows, demo):
    assert set(column(rows, "name")) == {"short", "medium", "long"}
    assert approx(["short", rate(demo, CANARY, "short"), rate(demo, ESTABLISHED, "short")]) in [
        list(row.values()) for row in rows
    ]


@expects("release/LAVR by hint scenario")
def _(rows, demo):
    assert [list(row.values()) for row in rows] == [approx(["none", rate(demo, CANARY), rate(demo, ESTABLISHED)])]


@expects("release/LAVR by label")
def _(rows, demo):
    expected = {f"platform: {name}": rate(demo, CANARY, name) for name in ("android", "ios", "speaker")}
    assert {row["name"]: row["in the release"] for row in rows} == approx(expected)


@expects("pipeline/Since anything was stored")
def _(rows, demo):
    assert 0 <= rows[0]["seconds"] <= datetime.now(UTC).timestamp() - demo.end


@expects("pipeline/Lag at the last commit", "pipeline/Offsets lost to retention")
def _(rows, demo):
    assert [list(row.values()) for row in rows] == [[0]]


@expects("pipeline/Records scored")
def _(rows, demo):
    assert rows == [{"share": approx(0.996, abs=0.0005)}]


@expects("pipeline/Records by outcome")
def _(rows, demo):
    assert sum(column(rows, "total")) == RECORDS and set(column(rows, "outcome")) == {"scored", "unscored"}


@expects("pipeline/Partitions")
def _(rows, demo):
    assert column(rows, "next offset") == [RECORDS]


@expects("pipeline/Releases")
def _(rows, demo):
    assert {row["release"]: row["state"] for row in rows}.items() >= {(ESTABLISHED, "baseline"), (CANARY, "failing")}


@expects("pipeline/Alerts on the monitor")
def _(rows, demo):
    assert rows == []  # the canary's are not among them


@pytest.mark.parametrize("name", QUERIES)
def test_query_returns_the_demos_figures(demo, name):
    CHECKS[name](run(demo, name), demo)


def test_all_languages(demo):
    rows = run(demo, "release/Against its baseline", language="(all)")
    assert len(rows) == 9 and rows[0]["language"] == "hi"
    scripts = run(demo, "release/Violations by script", language="(all)")
    assert sum(column(scripts, "in the release")) == sum(column(rows, "violations"))


@pytest.mark.parametrize("step", [1, 60, 1000, 3600, 7300])
def test_any_step_counts_everything_once(demo, step):
    assert sum(column(run(demo, "pipeline/Records by outcome", step), "total")) == RECORDS


@pytest.fixture
def small(clickhouse, clickhouse_url):
    """Runs a query on a store of the test's own, which starts empty."""
    migrate(Server(clickhouse_url, None, None))
    return lambda name, **chosen: clickhouse.query(expand(QUERIES[name], 0, DAY, 3600, **chosen), clickhouse_url)


def test_an_empty_store_shows_no_reassuring_figure(small):
    for name in QUERIES:
        rows = small(name, rule="", release="", language="")
        assert {value for row in rows for value in row.values()} <= {None, "not enough data"}, name


def test_alerts_on_the_monitor_are_listed(small, clickhouse_url):
    alert = Episode("no_events", "page", None, None, 60, None, 0, 60, summary="<b>silence")
    save_episodes(Server(clickhouse_url, None, None), [alert])
    for name in ("pipeline/Alerts on the monitor", "overview/Firing alerts"):
        assert column(small(name), "summary") == ["<b>silence"]
    assert "&lt;b&gt;silence" in small("pipeline/@Alerts")[0]["text"]


def test_a_name_cannot_change_a_query(small, clickhouse_url):
    names = ["it's", "back\\", "\\' OR 1 = 1 --", "a+b %41 $__toTime ${rule}", "إصدار"]
    events = [
        orjson.dumps({"user_id": "u", "ts": "1970-01-01T05:00:00Z", "release": name, "languages": ["de"], "text": "ç"})
        for count, name in enumerate(names, 1)
        for _ in range(count)
    ]
    assert lavr("replay", "-", "--clickhouse", clickhouse_url, input=b"\n".join(events).decode()).returncode == 0
    [rule] = column(small("release/$rule"), "rule")
    assert sorted(column(small("release/$release"), "release")) == sorted(names)
    for count, name in enumerate(names, 1):
        assert column(small("release/Characters", rule=rule, release=name, language="de"), "violations") == [count]
    for query in QUERIES:
        small(query, rule=names[2], release=names[1], language=names[0])


def test_the_json_is_what_the_sdk_builds():
    assert {path: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.json")} == files()


def test_links_and_data_sources_lead_somewhere():
    provisioned = yaml.safe_load((FOLDER.parent / "deploy/compose/grafana/datasources/clickhouse.yml").read_text())
    [source] = provisioned["datasources"]
    text = orjson.dumps(BOARDS).decode()
    used = set(re.findall(r'"datasource":\{"type":"([^"]*)","uid":"([^"]*)"', text))
    assert used == {(source["type"], source["uid"])}
    assert set(re.findall(r'"/d/([\w-]+)', text)) == {BOARDS["release"]["uid"]}
