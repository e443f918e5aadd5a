-- The log. A row is one commit: counts, violations and the offsets that they came from, stored together or not at all.
-- Commits are numbered without gaps, and writers race for each number. docs/design.md has the protocol.
CREATE TABLE IF NOT EXISTS commits
(
    seq UInt64,
    id UInt64 COMMENT 'Random: tells a writer whether it won this number',
    stored_at DateTime('UTC') DEFAULT now(),
    ranges Nested(
        stream String,
        partition UInt32,
        start UInt64,
        next UInt64,
        lost UInt64,
        lag UInt64,
        event_time DateTime('UTC'),
        idle Bool,
        fingerprints Array(UInt64)
    ),
    counts Nested(
        time DateTime('UTC'),
        rule LowCardinality(String),
        language LowCardinality(String),
        release LowCardinality(String),
        length LowCardinality(String),
        hint LowCardinality(String),
        labels LowCardinality(String),
        outcome LowCardinality(String),
        reason LowCardinality(String),
        tag LowCardinality(String),
        script LowCardinality(String),
        cause LowCardinality(String),
        records UInt64,
        eligible UInt64,
        habitual UInt64,
        signals Array(UInt64),
        signals_examined Array(UInt64),
        signals_eligible Array(UInt64),
        signals_votes Array(UInt64)
    ),
    violations Nested(
        time DateTime('UTC'),
        rule LowCardinality(String),
        language LowCardinality(String),
        release LowCardinality(String),
        script LowCardinality(String),
        cause LowCardinality(String),
        code_points Array(UInt32),
        user UInt64,
        user_utterances Float32,
        vote Bool,
        stream LowCardinality(String),
        partition UInt32,
        offset UInt64
    )
)
ENGINE = MergeTree
PARTITION BY intDiv(seq, 1000)
ORDER BY seq
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1,
    index_granularity = 16, max_bytes_to_merge_at_max_space_in_pool = 16000000, old_parts_lifetime = 60;

CREATE VIEW IF NOT EXISTS logged_counts AS
SELECT seq, c.time AS time, c.rule AS rule, c.language AS language, c.release AS release, c.length AS length,
    c.hint AS hint, c.labels AS labels, c.outcome AS outcome, c.reason AS reason, c.tag AS tag, c.script AS script,
    c.cause AS cause, c.records AS records, c.eligible AS eligible, c.habitual AS habitual, c.signals AS signals,
    c.signals_examined AS signals_examined, c.signals_eligible AS signals_eligible, c.signals_votes AS signals_votes
FROM commits ARRAY JOIN counts AS c;

CREATE VIEW IF NOT EXISTS logged_violations AS
SELECT seq, v.time AS time, v.rule AS rule, v.language AS language, v.release AS release, v.script AS script,
    v.cause AS cause, v.code_points AS code_points, v.user AS user, v.user_utterances AS user_utterances,
    v.vote AS vote, v.stream AS stream, v.partition AS partition, v.offset AS offset
FROM commits ARRAY JOIN violations AS v;

CREATE VIEW IF NOT EXISTS logged_ranges AS
SELECT seq, stored_at, r.stream AS stream, r.partition AS partition, r.start AS start, r.next AS next, r.lost AS lost,
    r.lag AS lag, r.event_time AS event_time, r.idle AS idle, r.fingerprints AS fingerprints
FROM commits ARRAY JOIN ranges AS r;
