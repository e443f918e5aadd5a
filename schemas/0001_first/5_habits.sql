-- Past conversations as a second proxy for the languages that a user speaks.

-- A habit is a script, with a cause, that a user has produced on three days. It holds from the day after the third.
-- Only a trusted release teaches, and not on a day when it was under alert, so a fault cannot become a habit.
CREATE VIEW IF NOT EXISTS habits AS
WITH alerted AS
(
    SELECT assumeNotNull(release) AS release, ifNull(language, '') AS language,
        arrayJoin(range(toUInt32(toDate(since)), toUInt32(toDate(ifNull(resolved_at, greatest(last_evidence, now())))) + 1)) AS day
    FROM alerts WHERE kind = 'regression'
)
SELECT user, script, cause, argMax(spoken, time) AS language,
    toDateTime((arraySort(groupUniqArray(day))[3] + 1) * 86400, 'UTC') AS since,
    topKArray(6)(arrayFilter(code_point -> code_point != 0, found)) AS code_points
FROM
(
    SELECT user, script, cause, time, language AS spoken, code_points AS found, toUInt32(toDate(time)) AS day
    FROM violations
    WHERE user != 0 AND cause != 'broken'
        AND (rule, release) IN (SELECT rule, release FROM standings WHERE language = '' AND trusted)
        AND (release, language, day) NOT IN alerted AND (release, '', day) NOT IN alerted
)
GROUP BY user, script, cause
HAVING length(groupUniqArray(day)) >= 3;

-- The violations in [since, until) that a habit explains.
CREATE VIEW IF NOT EXISTS habitual_between AS
SELECT rule, v.language AS language, release, count() AS explained
FROM violations AS v INNER JOIN habits AS h USING (user, script, cause)
WHERE v.time >= {since:DateTime('UTC')} AND v.time < {until:DateTime('UTC')} AND v.time >= h.since
GROUP BY rule, language, release;
