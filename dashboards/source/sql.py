"""The pieces of SQL that several dashboards use."""


def value_of(variable: str) -> str:
    """A variable as a string. Percent-encoded, it has no quote or backslash. Grafana's quoting misses the latter."""
    return f"decodeURLComponent('${{{variable}:percentencode}}')"


WINDOW = "since = $__fromTime, until = $__toTime"
STEPS = f"{WINDOW}, step = $__interval_s"
RULE = value_of("rule")
ALL_LANGUAGES = "(all)"

RULES = "SELECT rule FROM standings GROUP BY rule ORDER BY max(last_seen) DESC, rule"

# A release that the detector has not judged has no row in `states`, so a join leaves its state empty.
STATE = "if(state = '', 'not enough data', state)"

REASONS = f"""
SELECT outcome, reason, tag AS `language tag`, records, records / sum(records) OVER () AS share
FROM coverage_between({WINDOW}) ORDER BY records DESC, reason, tag LIMIT 100"""

# Grafana reads an annotation's text as HTML.
RELEASE_STARTS = """
WITH started AS
(
    SELECT release, first_hour FROM releases WHERE first_hour >= toStartOfHour($__fromTime) AND first_hour <= $__toTime
)
SELECT greatest(first_hour, first_minute) AS time, concat('Release ', encodeXMLComponent(release), ' began') AS text
FROM started LEFT JOIN
(
    SELECT release, toStartOfHour(time) AS first_hour, min(time) AS first_minute FROM minute_counts
    WHERE toStartOfHour(time) IN (SELECT first_hour FROM started) AND outcome = 'scored' GROUP BY release, first_hour
) AS minutes USING (release, first_hour)
ORDER BY time"""

ALERT_STARTS = """
SELECT fired_at AS time,
    encodeXMLComponent(concatWithSeparator(' ', severity, kind, ifNull(release, summary), ifNull(language, ''))) AS text
FROM alerts WHERE $__timeFilter(fired_at) ORDER BY time"""
