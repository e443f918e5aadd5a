-- LAVR and relative change, defined here once for the commands, the page and Grafana. docs/sql.md describes each view.
-- ClickHouse analyses a view again for each view that wraps it, so these are kept shallow.

-- Counts for [since, until): whole hours where they fit, and minutes at the edges.
CREATE VIEW IF NOT EXISTS counts_between AS
WITH toDateTime({since:DateTime('UTC')}, 'UTC') AS first, toDateTime({until:DateTime('UTC')}, 'UTC') AS stop,
    toStartOfHour(toDateTime(least(toUInt64(first) + 3599, 4294967295), 'UTC')) AS first_hour,
    toStartOfHour(stop) AS stop_hour
SELECT * FROM hour_counts WHERE time >= first_hour AND time < stop_hour
UNION ALL
SELECT * FROM minute_counts WHERE time >= first AND time < stop AND (time < first_hour OR time >= stop_hour);

-- Each release against its baseline in [since, until), split by dimensions: 'length', 'hint' or a label's key.
-- A baseline that was silent then is taken from the two weeks before.
-- The window is cut as in counts_between. Wrapping that view, beside a second reading of hours, is much slower.
CREATE VIEW IF NOT EXISTS lavr_split AS
SELECT rule, language, release, split, n AS utterances, v AS violations, v / n AS lavr, baseline,
    nullIf(compared.1, 0) AS baseline_utterances, if(compared.1 > 0, compared.2, NULL) AS baseline_violations,
    baseline_violations / baseline_utterances AS baseline_lavr,
    lavr / nullIf(baseline_lavr, 0) - 1 AS relative_change,
    habitual_n AS habitual_utterances, habitual_v / nullIf(habitual_n, 0) AS habitual_lavr,
    if(standing = '', 'inconclusive', standing) AS status, role, comparison, evidence
FROM
(
    SELECT rule, language, release, split, n, v, habitual_n, habitual_v, baseline, status AS standing, role, comparison,
        evidence, if(baseline IS NULL OR baseline = release, (0, 0), peers[assumeNotNull(baseline)]) AS compared
    FROM
    (
        SELECT rule, language, release,
            if(empty({by:Array(String)}), [], arrayMap(key -> multiIf(key = 'length', toString(length),
                key = 'hint', toString(hint), JSONExtractString(toString(labels), key)), {by:Array(String)})) AS split,
            sumIf(utterances, inside) AS n, sumIf(violations, inside) AS v,
            sumIf(habitual, inside) AS habitual_n, sumIf(habitual, inside AND violations > 0) AS habitual_v,
            CAST(groupArray((toString(release), if(n > 0, (n, v), (sum(utterances), sum(violations)))))
                OVER (PARTITION BY rule, language, split), 'Map(String, Tuple(UInt64, UInt64))') AS peers
        FROM
        (
            WITH toDateTime({since:DateTime('UTC')}, 'UTC') AS first, toDateTime({until:DateTime('UTC')}, 'UTC') AS stop,
                toStartOfHour(toDateTime(least(toUInt64(first) + 3599, 4294967295), 'UTC')) AS first_hour,
                toStartOfHour(stop) AS stop_hour
            SELECT rule, language, release, length, hint, labels, utterances, violations, habitual,
                time >= first_hour AS inside
            FROM hour_counts
            WHERE time >= toDateTime(greatest(toInt64(first) - 14 * 86400, 0), 'UTC') AND time < greatest(first_hour, stop_hour)
            UNION ALL
            SELECT rule, language, release, length, hint, labels, utterances, violations, habitual, 1 AS inside
            FROM minute_counts WHERE time >= first AND time < stop AND (time < first_hour OR time >= stop_hour)
        )
        GROUP BY rule, language, release, split
    ) AS rates
    LEFT JOIN standings USING (rule, language, release)
    WHERE n > 0
);

CREATE VIEW IF NOT EXISTS lavr_between AS
SELECT * EXCEPT split
FROM lavr_split(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')}, by = CAST([], 'Array(String)'));

-- Violations summed by user. `clustering` is how many of them come with the typical one: 1 if no user has two.
-- That is the sum of squares of users' counts over their sum. Numbering each user's violations finds it fastest.
CREATE VIEW IF NOT EXISTS violators_between AS
WITH arrayEnumerateUniq(groupArray(user)) AS nth
SELECT rule, language, release, toUInt64(countEqual(nth, 1)) AS affected_users, 2 * arrayAvg(nth) - 1 AS clustering
FROM violations WHERE time >= {since:DateTime('UTC')} AND time < {until:DateTime('UTC')}
GROUP BY rule, language, release;

-- lavr_between with a 95% interval for the relative change. Users are the independent units: each side's counts are
-- divided by its clustering, and Wilson's interval is taken for the release's share of the violations that are left.
-- A small release may have met no heavy violator by luck, so it is given at least its baseline's clustering.
CREATE VIEW IF NOT EXISTS changes_between AS
WITH violators[toString(release)] AS own, violators[ifNull(baseline, '')] AS other,
    nullIf(greatest(own.2, other.2), 0) AS own_clustering, ifNull(nullIf(other.2, 0), own_clustering) AS other_clustering,
    violations / own_clustering AS ours, baseline_violations / other_clustering AS theirs,
    (baseline_utterances / other_clustering) / (utterances / own_clustering) AS scale,
    1.96 * 1.96 AS z2, (ours + z2 / 2) / (ours + theirs + z2) AS centre,
    sqrt(z2 * (ours * theirs / nullIf(ours + theirs, 0) + z2 / 4)) / (ours + theirs + z2) AS spread
SELECT rates.* EXCEPT split, if(own.1 = 0 AND violations > 0, NULL, own.1) AS affected_users,
    abs(centre - spread) / (1 - centre + spread) * scale - 1 AS relative_change_low,
    if(theirs > 0, (centre + spread) / (1 - centre - spread) * scale - 1, NULL) AS relative_change_high
FROM lavr_split(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')}, by = CAST([], 'Array(String)')) AS rates
LEFT JOIN
(
    SELECT rule, language,
        CAST(groupArray((toString(release), (affected_users, clustering))), 'Map(String, Tuple(UInt64, Float64))') AS violators
    FROM violators_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})
    GROUP BY rule, language
) AS users USING (rule, language);

-- What the violations were.
CREATE VIEW IF NOT EXISTS causes_between AS
SELECT rule, language, release, cause, script, sum(records) AS violations
FROM counts_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})
WHERE cause != '' GROUP BY rule, language, release, cause, script;

-- How often each signal was seen, among the outputs that were examined for it.
CREATE VIEW IF NOT EXISTS signals_between AS
SELECT rule, language, release, signal, seen, examined, seen / examined AS share
FROM
(
    SELECT rule, language, release, sumForEach(signals) AS all_seen, sumForEach(signals_examined) AS all_examined
    FROM counts_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})
    GROUP BY rule, language, release
)
ARRAY JOIN ['empty', 'ascii_only', 'markup', 'repetition', 'declared_other'] AS signal, all_seen AS seen,
    all_examined AS examined
WHERE examined > 0;

-- Every record, by what became of it.
CREATE VIEW IF NOT EXISTS coverage_between AS
SELECT outcome, reason, tag, sum(counts.records) AS records
FROM (SELECT * FROM counts_between(since = {since:DateTime('UTC')}, until = {until:DateTime('UTC')})) AS counts
GROUP BY outcome, reason, tag;
