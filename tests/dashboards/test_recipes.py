"""docs/sql.md: its recipes give the demo's figures, and the views and columns that it names exist."""

import re
from pathlib import Path

import pytest
from pytest import approx

from monitor.demo.traffic import CANARY

PAGE = (Path(__file__).parents[2] / "docs/sql.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"### (.+)\n\n```sql\n([^`]+)```", PAGE))


def total(rows, column):
    return sum(row[column] for row in rows)


# What each recipe's rows come to, and what that should be.
ANSWERS = {
    "Which releases are surely worse, and where?": lambda rows, hindi: (
        [(row["release"], row["language"], row["lavr"]) for row in rows],
        [(CANARY, "hi", approx(hindi[CANARY, "violations"] / hindi[CANARY, "utterances"]))],
    ),
    "When did it start?": lambda rows, hindi: (total(rows, "utterances"), hindi[CANARY, "utterances"]),
    "Which scripts does it write?": lambda rows, hindi: (
        (rows[0]["script"], rows[0]["violations"]),
        ("Arabic", hindi[CANARY, "Arabic"]),
    ),
    "Which characters?": lambda rows, hindi: (
        (rows[0]["character"], rows[0]["violations"]),
        ("ک", hindi[CANARY, "keheh"]),
    ),
    "Is it confined to one platform?": lambda rows, hindi: (
        {row["platform"]: row["utterances"] for row in rows},
        {name: hindi[CANARY, name, "utterances"] for name in ("android", "ios", "speaker")},
    ),
    "Does a release return more empty text?": lambda rows, _: (
        [row["empty_share"] for row in rows],
        approx([0.004] * 3, abs=0.002),
    ),
    "What is not being scored?": lambda rows, _: (
        [(row["reason"], row["records"]) for row in rows],
        [("empty", approx(480, abs=60))],
    ),
    "What is firing?": lambda rows, _: (
        {(row["severity"], row["release"]) for row in rows},
        {("warn", CANARY), ("page", CANARY)},
    ),
}


@pytest.mark.parametrize("title", sorted(RECIPES.keys() | ANSWERS.keys()))
def test_recipe(demo, title):
    found, expected = ANSWERS[title](demo.ask(RECIPES[title]), demo.hindi)
    assert found == expected


def test_documented_views_have_the_documented_columns(demo):
    arguments = {"step": "60", "language": "''", "by": "['length']"}
    documented = re.findall(r"^\| (`.+?) \|(.+?)\|(.+?)\|(.*)$", PAGE, re.MULTILINE)
    assert len(documented) > 15
    for views, keys, columns, takes in documented:
        extra = "".join(f", {name} = {arguments[name]}" for name in re.findall(r"`(\w+)`", takes))
        for view in re.findall(r"`(\w+)`", views):
            source = f"{view}(since = toDateTime(0), until = now(){extra})" if takes else view
            [row] = demo.ask(f"SELECT * FROM {source} LIMIT 1")
            assert set(re.findall(r"`(\w+)`", keys + columns)) - {"lavr_between", "minute_counts"} <= set(row), view


@pytest.mark.parametrize(("since", "until"), [(290, 7), (131, 64), (50, 41), (89, 0)])
def test_the_views_cut_a_window_alike(demo, since, until):
    start, stop = (f"toDateTime({demo.end - 60 * age})" for age in (since, until))
    window = f"since = {start}, until = {stop}"
    sources = [
        f"minute_counts WHERE time >= {start} AND time < {stop}",
        f"counts_between({window})",
        f"changes_between({window})",
        f"lavr_over_time({window}, step = 300, language = '')",
        f"lavr_over_time({window}, step = 7200, language = '')",
        f"dimensions_between({window}, language = '') WHERE dimension = 'platform'",
    ]
    first, *others = (demo.ask(f"SELECT sum(utterances) AS n, sum(violations) AS v FROM {one}") for one in sources)
    assert first[0]["v"] > 0 and others == [first] * len(others)
