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
SELECT user, script, cause, language, toDateTime((first_days[3].1 + 1) * 86400, 'UTC') AS since,
    arrayFilter(code_point -> code_point != 0, arrayDistinct(arrayFlatten(arrayMap(
        entry -> arrayMap(shift -> toUInt32(bitShiftRight(entry.2, shift) % 0x200000), [0, 21, 42]), first_days
    )))) AS code_points
FROM
(
    SELECT user, script, cause, anyLast(spoken) AS language, groupArraySorted(3)((day, packed)) AS first_days
    FROM
    (
        -- Three code points go into one number, which is far cheaper to aggregate than an array.
        SELECT user, script, cause, toUInt32(toDate(time)) AS day, anyLast(language) AS spoken,
            max(code_points[1] + toUInt64(code_points[2]) * 0x200000 + toUInt64(code_points[3]) * 0x40000000000) AS packed
        FROM violations
        WHERE user != 0 AND cause != 'broken'
            AND user IN (SELECT user FROM violations GROUP BY user HAVING count() >= 3)
            AND (rule, release) IN (SELECT rule, release FROM standings WHERE language = '' AND trusted)
            AND (release, language, day) NOT IN alerted AND (release, '', day) NOT IN alerted
        GROUP BY user, script, cause, day
    )
    GROUP BY user, script, cause
    HAVING count() >= 3
);

-- The violations in [since, until) that a habit explains.
CREATE VIEW IF NOT EXISTS habitual_between AS
SELECT rule, v.language AS language, release, count() AS explained
FROM violations AS v INNER JOIN habits AS h USING (user, script, cause)
WHERE v.time >= {since:DateTime('UTC')} AND v.time < {until:DateTime('UTC')} AND v.time >= h.since
GROUP BY rule, language, release;
