"""The kinds of panel that the dashboards are made of, and the frame that they share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from grafana_foundation_sdk.builders import barchart, common, dashboard, stat, table, timeseries
from grafana_foundation_sdk.cog.runtime import UnknownDataquery
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as models

from dashboards.source import sql

SOURCE = kinds.DataSourceRef(type_val="grafana-clickhouse-datasource", uid="lavr-clickhouse")
FULL, HALF, THIRD, QUARTER = 24, 12, 8, 6  # widths
_TAG = "lavr"
_SERIES, _TABLE = 0, 1  # the plugin's formats
_POINTS = 96
_COLOURS = {
    "failing": "red",
    "page": "red",
    "warning": "orange",
    "warn": "orange",
    "healthy": "green",
    "stale": "purple",
}


@dataclass(frozen=True)
class Query:
    """A query of the ClickHouse plugin, for which the SDK has no builder."""

    text: str
    form: int = _TABLE

    def build(self) -> UnknownDataquery:
        kind = "table" if self.form == _TABLE else "timeseries"
        fields = {"refId": "A", "datasource": SOURCE, "editorType": "sql", "queryType": kind, "format": self.form}
        return UnknownDataquery(fields | {"rawSql": dedent(self.text).strip()})


def frame(
    uid: str, title: str, variables: Iterable[dashboard.QueryVariable], panels: Sequence[Any]
) -> models.Dashboard:
    others = dashboard.DashboardLink("LAVR").type(models.DashboardLinkType.DASHBOARDS).tags([_TAG]).keep_time(True)
    board = dashboard.Dashboard(title).uid(uid).tags([_TAG]).timezone("utc").time("now-24h", "now").refresh("1m")
    board.variables(list(variables)).link(others).tooltip(models.DashboardCursorSync.CROSSHAIR)
    for name, colour, text in (("Releases", "blue", sql.RELEASE_STARTS), ("Alerts", "red", sql.ALERT_STARTS)):
        marks = dashboard.AnnotationQuery().name(name).datasource(SOURCE).enable(True).icon_color(colour)
        board.annotation(marks.target(Query(text)))
    for number, panel in enumerate(panels, 1):
        board.with_panel(panel.id(number))
    built = board.build()
    for control in (*built.links, *built.annotations.list_val):
        control.placement = None  # the SDK's default hides it in a menu
    return built


def variable(name: str, text: str) -> dashboard.QueryVariable:
    """One value at a time. The query's first row is the default."""
    query = dedent(text).strip()
    chosen = dashboard.QueryVariable(name).label(name.capitalize()).datasource(SOURCE).query(query).definition(query)
    return chosen.refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED).sort(models.VariableSort.DISABLED)


def rows(title: str, text: str, width: int, height: int = 8, percent: Iterable[str] = ()) -> table.Panel:
    """A table. `percent` names the columns that hold fractions."""
    panel: table.Panel = _panel(table.Panel(), title, Query(text), width, height)
    for column in percent:
        panel.override_by_name(column, settings(unit="percentunit", decimals=2))
    return panel


def lines(title: str, text: str, width: int, unit: str, label: str) -> timeseries.Panel:
    """A line for each value of the column `label`."""
    panel: timeseries.Panel = _panel(timeseries.Panel(), title, Query(text, _SERIES), width, 9)
    panel.unit(unit).min(0).interval("1m").max_data_points(_POINTS).display_name(f"${{__field.labels.{label}}}")
    return panel.line_width(2).legend(_legend())


def bars(title: str, text: str, width: int) -> barchart.Panel:
    panel: barchart.Panel = _panel(barchart.Panel(), title, Query(text), width, 8)
    return panel.unit("percentunit").min(0).legend(_legend())


def figure(title: str, text: str, width: int, unit: str = "short") -> stat.Panel:
    """One value, in the colour of text: a number alone never looks like a pass."""
    panel: stat.Panel = _panel(stat.Panel(), title, Query(text), width, 4)
    only_value = common.ReduceDataOptions().calcs(["lastNotNull"]).fields("/.*/")
    plain = dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps([models.Threshold(color="text")])
    return panel.unit(unit).reduce_options(only_value).thresholds(plain).graph_mode(kinds.BigValueGraphMode.NONE)


def state_colours() -> list[Any]:
    """Colours text that ends in a state or a severity. The word stays."""
    return [
        models.RegexMap(models.DashboardRegexMapOptions(f"^(.* )?{word}$", models.ValueMappingResult(color=colour)))
        for word, colour in _COLOURS.items()
    ] + [models.RegexMap(models.DashboardRegexMapOptions(".*", models.ValueMappingResult(color="text")))]


def coloured() -> list[models.DynamicConfigValue]:
    return settings(mappings=state_colours(), **{"custom.cellOptions": kinds.TableColorTextCellOptions()})


def release_link(release: str, language: str) -> list[dict[str, str]]:
    """To the release's dashboard. The arguments are fields of the row, as Grafana names them."""
    chosen = f"var-release=${{{release}:percentencode}}&var-language=${{{language}}}"
    address = f"/d/lavr-release?{chosen}&${{rule:queryparam}}&${{__url_time_range}}"
    return [{"title": "Against its baseline", "url": address}]


def settings(**values: object) -> list[models.DynamicConfigValue]:
    return [models.DynamicConfigValue(name, value) for name, value in values.items()]


def _legend() -> common.VizLegendOptions:
    return common.VizLegendOptions().show_legend(True).placement(kinds.LegendPlacement.BOTTOM)


def _panel(panel: Any, title: str, query: Query, width: int, height: int) -> Any:
    return panel.title(title).datasource(SOURCE).with_target(query).span(width).height(height)
