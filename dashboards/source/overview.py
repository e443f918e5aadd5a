"""Is any release worse, and in which language?"""

from grafana_foundation_sdk.models.dashboard import Dashboard, DataTransformerConfig

from dashboards.source import sql
from dashboards.source.parts import (
    FULL,
    HALF,
    coloured,
    frame,
    lines,
    release_link,
    rows,
    settings,
    variable,
)
from dashboards.source.sql import RULE, STEPS, WINDOW

_FIRING = f"""
SELECT severity, kind, release, if(release IS NULL, '', ifNull(a.language, '{sql.ALL_LANGUAGES}')) AS language,
    fired_at AS fired, baseline, script, summary
FROM alerts AS a WHERE resolved_at IS NULL
ORDER BY severity = 'page' DESC, fired DESC LIMIT 1 BY kind, release, language"""

_MATRIX = f"""
SELECT language, release,
    concat(
        if(relative_change IS NULL, concat('LAVR ', toString(round(100 * lavr, 2))),
            concat(if(relative_change < 0, '', '+'), toString(toInt64(round(100 * relative_change))))),
        '% ', {sql.STATE}) AS cell
FROM lavr_between({WINDOW}) AS rates LEFT JOIN states USING (rule, release, language)
WHERE rule = {RULE} ORDER BY state = 'failing' DESC, state = 'warning' DESC, utterances DESC, language, release"""

_RATES = f"SELECT time, release, lavr FROM lavr_over_time({STEPS}, language = '') WHERE rule = {RULE} ORDER BY time"


def build() -> Dashboard:
    firing = rows("Firing alerts", _FIRING, FULL, height=6).override_by_name("severity", coloured())
    firing.override_by_name("release", settings(links=release_link("__value.raw", "__data.fields.language")))

    matrix = rows("Change in LAVR against the baseline", _MATRIX, FULL, height=14)
    matrix.description("With the detector's latest verdict. A release without a baseline shows its own LAVR.")
    pivot = {"rowField": "language", "columnField": "release", "valueField": "cell"}
    matrix.with_transformation(DataTransformerConfig("groupingToMatrix", options=pivot))
    matrix.override_by_field_type(
        "string", coloured() + settings(links=release_link("__field.name", "__data.fields[0]"))
    )
    matrix.override_by_name("language\\release", settings(displayName="language", links=[]))

    rates = lines("LAVR in all languages together", _RATES, HALF, "percentunit", "release")
    coverage = rows("Coverage", sql.REASONS, HALF, height=9, percent=["share"])
    return frame("lavr-overview", "LAVR overview", [variable("rule", sql.RULES)], [firing, matrix, rates, coverage])
