"""The dashboards' queries, expanded as Grafana and its ClickHouse plugin expand them."""

import json
import re
from pathlib import Path
from urllib.parse import quote

FOLDER = Path(__file__).parents[2] / "dashboards"
BOARDS = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*.json"))}


def _queries(board):
    for panel in board["panels"]:
        [target] = panel["targets"]
        yield panel["title"], target["rawSql"]
    for variable in board["templating"].get("list", []):
        yield f"${variable['name']}", variable["query"]
    for annotation in board["annotations"]["list"]:
        yield f"@{annotation['name']}", annotation["target"]["rawSql"]


QUERIES = {f"{name}/{title}": sql for name, board in BOARDS.items() for title, sql in _queries(board)}


def expand(sql, since, until, step, **variables):
    """Variables first, in the browser, and then macros, in the plugin. Any other use of either is an error."""
    sql = re.sub(r"\$\{(\w+):percentencode\}", lambda found: quote(variables[found[1]], safe=""), sql)
    sql = re.sub(r"\$__timeFilter\((\w+)\)", r"\1 >= $__fromTime AND \1 <= $__toTime", sql)
    macros = {"fromTime": f"toDateTime({since})", "toTime": f"toDateTime({until})", "interval_s": str(step)}
    sql = re.sub(r"\$__(\w+)", lambda found: macros[found[1]], sql)
    assert "$" not in sql and "[[" not in sql, sql
    return sql
