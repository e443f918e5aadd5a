"""How much worse is one release than its baseline, and why?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.source import parts, sql
from dashboards.source.parts import FULL, HALF, THIRD, bars, figure, lines, rows, settings, variable
from dashboards.source.sql import ALL_LANGUAGES, RULE, STEPS, WINDOW, value_of

_RELEASE = value_of("release")
_LANGUAGE = f"ifNull(nullIf({value_of('language')}, '{ALL_LANGUAGES}'), '')"  # empty for all
_OWN = f"rule = {RULE} AND release = {_RELEASE}"
_IN_LANGUAGE = f"({_LANGUAGE} = '' OR language = {_LANGUAGE})"
_STANDING = f"FROM states WHERE {_OWN} AND language = {_LANGUAGE}"
_BOTH = f"rule = {RULE} AND (release = {_RELEASE} OR release IN (SELECT ifNull(baseline, '') {_STANDING}))"
_IS_OWN = f"release = {_RELEASE}"

_RELEASES = """
SELECT release FROM releases WHERE last_hour >= toStartOfHour($__fromTime) AND first_hour <= $__toTime
ORDER BY first_hour DESC, release"""
_LANGUAGES = f"SELECT if(language = '', '{ALL_LANGUAGES}', language) AS tag FROM states WHERE {_OWN} ORDER BY language"

_VERDICT = f"SELECT if(count() = 0, 'not enough data', any(state)) AS verdict {_STANDING}"
_BASELINE = f"SELECT ifNull(baseline, 'its own history') AS against {_STANDING}"
_EVIDENCE = f"SELECT evidence {_STANDING}"

_CHANGES = f"""
SELECT language, {sql.STATE} AS verdict, utterances, violations, affected_users AS users, lavr AS LAVR,
    changes.baseline AS baseline, baseline_lavr AS `baseline LAVR`, relative_change AS change,
    relative_change_low AS `95% low`, relative_change_high AS `95% high`
FROM changes_between({WINDOW}) AS changes LEFT JOIN states USING (rule, release, language)
WHERE {_OWN} AND {_IN_LANGUAGE} ORDER BY state = 'failing' DESC, state = 'warning' DESC, utterances DESC"""

_SCRIPTS = f"""
SELECT script, cause, sumIf(violations, {_IS_OWN}) AS `in the release`,
    sumIf(violations, NOT {_IS_OWN}) AS `in the baseline`
FROM causes_between({WINDOW}) WHERE {_BOTH} AND {_IN_LANGUAGE}
GROUP BY script, cause ORDER BY `in the release` DESC, script, cause"""

_CHARACTERS = f"""
SELECT character, concat('U+', leftPad(trimLeft(hex(code_point), '0'), if(code_point > 65535, 5, 4), '0')) AS code,
    violations
FROM characters_between({WINDOW}, language = {_LANGUAGE}) WHERE {_OWN} ORDER BY violations DESC, code_point LIMIT 30"""

_SIGNALS = f"""
SELECT signal, sumIf(seen, {_IS_OWN}) / nullIf(sumIf(examined, {_IS_OWN}), 0) AS `in the release`,
    sumIf(seen, NOT {_IS_OWN}) / nullIf(sumIf(examined, NOT {_IS_OWN}), 0) AS `in the baseline`
FROM signals_between({WINDOW}) WHERE {_BOTH} AND {_IN_LANGUAGE} GROUP BY signal ORDER BY signal"""


def _over_time(column: str) -> str:
    view = f"lavr_over_time({STEPS}, language = {_LANGUAGE})"
    return f"SELECT time, release, {column}\nFROM {view}\nWHERE {_BOTH} ORDER BY time"


def _split(name: str, dimensions: str) -> str:
    return f"""
    SELECT {name} AS name, max(if({_IS_OWN}, lavr, NULL)) AS `in the release`,
        max(if({_IS_OWN}, NULL, lavr)) AS `in the baseline`
    FROM dimensions_between({WINDOW}, language = {_LANGUAGE}) WHERE {_BOTH} AND {dimensions}
    GROUP BY name ORDER BY `in the release` DESC, name LIMIT 20"""


def build() -> Dashboard:
    fractions = ["LAVR", "baseline LAVR", "change", "95% low", "95% high"]
    changes = rows("Against its baseline", _CHANGES, FULL, percent=fractions)
    changes.override_by_name("verdict", parts.coloured())
    changes.override_by_name("language", settings(links=parts.release_link("release", "__value.raw")))
    panels = [
        figure("Latest verdict", _VERDICT, THIRD, "string").mappings(parts.state_colours()),
        figure("Baseline", _BASELINE, THIRD, "string"),
        figure("Evidence of a regression", _EVIDENCE, THIRD, "sci").description("By default, 100 warns."),
        changes,
        lines("LAVR", _over_time("lavr"), HALF, "percentunit", "release"),
        lines("Utterances", _over_time("utterances"), HALF, "short", "release"),
        rows("Violations by script", _SCRIPTS, THIRD),
        rows("Characters", _CHARACTERS, THIRD),
        rows("Signals", _SIGNALS, THIRD, percent=["in the release", "in the baseline"]),
        bars("LAVR by utterance length", _split("value", "dimension = 'length'"), THIRD),
        bars("LAVR by hint scenario", _split("value", "dimension = 'hint'"), THIRD),
        bars("LAVR by label", _split("concat(dimension, ': ', value)", "dimension NOT IN ('length', 'hint')"), THIRD),
    ]
    variables = [variable("rule", sql.RULES), variable("release", _RELEASES), variable("language", _LANGUAGES)]
    return parts.frame("lavr-release", "LAVR release", variables, panels)
