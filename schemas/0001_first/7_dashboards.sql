-- What the page and Grafana draw. docs/sql.md describes each view.

-- Counts for [since, until) with `time` rounded down to a step: whole minutes, or whole hours from an hour up.
CREATE VIEW IF NOT EXISTS counts_over_time AS
WITH if({step:UInt32} < 3600, 60, 3600) AS unit, greatest(intDiv({step:UInt32}, unit), 1) * unit AS seconds
SELECT * REPLACE toDateTime(intDiv(toUInt32(counts.time), seconds) * seconds, 'UTC') AS time
FROM
(
    SELECT * FROM counts_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})
    WHERE {step:UInt32} >= 3600
    UNION ALL
    SELECT * FROM minute_counts
    WHERE {step:UInt32} < 3600 AND time >= {since:DateTime('UTC')} AND time < {until:DateTime('UTC')}
) AS counts;

-- Each release's rate at each step, in one language, or in all together if `language` is empty.
CREATE VIEW IF NOT EXISTS lavr_over_time AS
SELECT rule, release, time, sum(counts.utterances) AS utterances, sum(counts.violations) AS violations,
    violations / utterances AS lavr
FROM counts_over_time(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')}, step = {step:UInt32}) AS counts
WHERE outcome = 'scored' AND ({language:String} = '' OR language = {language:String})
GROUP BY rule, release, time;

-- Each release's rate by length, by hint scenario and by each label, one dimension at a time. `language` is as above.
CREATE VIEW IF NOT EXISTS dimensions_between AS
SELECT rule, release, pair.1 AS dimension, pair.2 AS value, sum(n) AS utterances, sum(v) AS violations,
    violations / utterances AS lavr
FROM
(
    SELECT rule, release, length, hint, labels, sum(utterances) AS n, sum(violations) AS v
    FROM counts_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})
    WHERE outcome = 'scored' AND ({language:String} = '' OR language = {language:String})
    GROUP BY rule, release, length, hint, labels
)
ARRAY JOIN arrayConcat([('length', toString(length)), ('hint', toString(hint))],
    arrayFilter(label -> label.1 NOT IN ('length', 'hint'), JSONExtractKeysAndValues(toString(labels), 'String'))) AS pair
GROUP BY rule, release, dimension, value;

-- The offending characters, of which a violation records at most three. `language` is as above.
CREATE VIEW IF NOT EXISTS characters_between AS
SELECT rule, release, code_point, decodeXMLComponent(concat('&#', toString(code_point), ';')) AS character,
    count() AS violations
FROM violations ARRAY JOIN code_points AS code_point
WHERE time >= {since:DateTime('UTC')} AND time < {until:DateTime('UTC')} AND code_point != 0
    AND ({language:String} = '' OR language = {language:String})
GROUP BY rule, release, code_point;

-- The first and last hour of each release's traffic.
CREATE VIEW IF NOT EXISTS releases AS
SELECT release, min(time) AS first_hour, max(time) AS last_hour, sum(hours.utterances) AS utterances
FROM hour_counts AS hours WHERE outcome = 'scored' GROUP BY release;

-- Standings in the words that people read. A release is stale unless the detector has seen it within 15 minutes of now.
-- That hides a pass, which is a claim about the present, but never an alert.
CREATE VIEW IF NOT EXISTS states AS
SELECT rule, release, language, baseline, comparison, evidence, release_last_seen AS last_seen, stale,
    multiIf(status IN ('failing', 'warning'), toString(status), role = 'baseline', 'baseline',
        status = 'passed', 'healthy', 'not enough data') AS verdict,
    if(stale AND status NOT IN ('failing', 'warning'), 'stale', verdict) AS state
FROM
(
    SELECT rule, release, language, baseline, comparison, evidence, status, role,
        max(last_seen) OVER (PARTITION BY rule, release) AS release_last_seen,
        abs(dateDiff('second', release_last_seen + 60, now())) > 15 * 60 AS stale
    FROM standings
);

-- How each partition stood at its latest commit that is still in the log.
CREATE VIEW IF NOT EXISTS partition_progress AS
SELECT stream, partition, stored_at, next, lag, event_time, idle FROM logged_ranges
ORDER BY seq DESC LIMIT 1 BY stream, partition;
