-- Sealed tables hold the log's rows for good. One seal copies the commits in (after, through] as a single block.
-- Each seal also writes one blank row that never expires, so max(through) always says where the log takes over.
-- `through` is in the partition key only because ClickHouse then knows its maximum without reading.

CREATE TABLE IF NOT EXISTS sealed_minutes
(
    after UInt64,
    through UInt64,
    expires DateTime('UTC'),
    time DateTime('UTC'),
    rule LowCardinality(String),
    language LowCardinality(String),
    release LowCardinality(String),
    length LowCardinality(String),
    hint LowCardinality(String),
    labels LowCardinality(String) COMMENT 'A JSON object',
    outcome LowCardinality(String),
    reason LowCardinality(String),
    tag LowCardinality(String) COMMENT 'The language tag that was not understood',
    script LowCardinality(String),
    cause LowCardinality(String) COMMENT 'Empty unless these records are violations',
    records UInt64,
    eligible UInt64,
    habitual UInt64,
    signals Array(UInt64) COMMENT 'In order: empty, ascii_only, markup, repetition, declared_other',
    signals_examined Array(UInt64),
    signals_eligible Array(UInt64),
    signals_votes Array(UInt64),
    INDEX by_seal through TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY (intDiv(after, 500000), through > 0)
ORDER BY (toStartOfDay(time), toStartOfHour(time), language, release, time)
TTL expires
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS sealed_hours AS sealed_minutes
ENGINE = MergeTree
PARTITION BY (intDiv(after, 5000000), through > 0)
ORDER BY (toStartOfDay(time), language, release, time)
TTL expires
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS sealed_violations
(
    after UInt64,
    through UInt64,
    expires DateTime('UTC'),
    time DateTime('UTC'),
    rule LowCardinality(String),
    language LowCardinality(String),
    release LowCardinality(String),
    script LowCardinality(String),
    cause LowCardinality(String),
    code_points Array(UInt32) COMMENT 'Up to three offending characters, padded with 0',
    user UInt64 COMMENT 'A keyed hash of the user id; 0 for an anonymous event',
    user_utterances Float32,
    vote Bool,
    stream LowCardinality(String),
    partition UInt32,
    offset UInt64
)
ENGINE = MergeTree
PARTITION BY (intDiv(after, 100000), through > 0)
ORDER BY (toStartOfDay(time), language, release, time)
TTL expires
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1;

-- Where each stream has been counted to. Nothing here expires.
CREATE TABLE IF NOT EXISTS sealed_ranges
(
    after UInt64,
    through UInt64,
    stored_at DateTime('UTC'),
    stream String,
    partition UInt32,
    start UInt64,
    next UInt64,
    lost UInt64 COMMENT 'Offsets that Kafka deleted before they were counted',
    fingerprints Array(UInt64) COMMENT 'For a file: a hash of all records up to each one' CODEC(NONE)
)
ENGINE = MergeTree
PARTITION BY (intDiv(after, 5000000), through > 0)
ORDER BY (stream, partition, start)
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1;

-- The whole of each kind of row: what is sealed, and the log after it. Both sides cut at one reading of max(through),
-- so a seal that lands during a query is neither missed nor counted twice.

CREATE VIEW IF NOT EXISTS minute_counts AS
WITH (SELECT max(through) FROM sealed_minutes) AS sealed
SELECT *, if(outcome = 'scored', records, 0) AS utterances, if(cause != '', records, 0) AS violations,
    if(cause != '', eligible, 0) AS votes
FROM
(
    SELECT * EXCEPT (after, through, expires) FROM sealed_minutes WHERE through <= sealed AND records > 0
    UNION ALL
    SELECT * EXCEPT seq FROM logged_counts WHERE seq > sealed
);

CREATE VIEW IF NOT EXISTS hour_counts AS
WITH (SELECT max(through) FROM sealed_hours) AS hours_sealed,
    (SELECT max(through) FROM sealed_minutes) AS minutes_sealed
SELECT *, if(outcome = 'scored', records, 0) AS utterances, if(cause != '', records, 0) AS violations,
    if(cause != '', eligible, 0) AS votes
FROM
(
    SELECT * EXCEPT (after, through, expires) FROM sealed_hours WHERE through <= hours_sealed AND records > 0
    UNION ALL
    SELECT * EXCEPT (after, through, expires) REPLACE toStartOfHour(time) AS time FROM sealed_minutes
    WHERE through > hours_sealed AND through <= minutes_sealed AND records > 0
    UNION ALL
    SELECT * EXCEPT seq REPLACE toStartOfHour(time) AS time FROM logged_counts
    WHERE seq > hours_sealed AND seq > minutes_sealed
);

CREATE VIEW IF NOT EXISTS violations AS
WITH (SELECT max(through) FROM sealed_violations) AS sealed
SELECT * EXCEPT (after, through, expires) FROM sealed_violations WHERE through <= sealed AND cause != ''
UNION ALL
SELECT * EXCEPT seq FROM logged_violations WHERE seq > sealed;

CREATE VIEW IF NOT EXISTS ranges AS
WITH (SELECT max(through) FROM sealed_ranges) AS sealed
SELECT * EXCEPT (after, through) FROM sealed_ranges WHERE through <= sealed AND stream != ''
UNION ALL
SELECT stored_at, stream, partition, start, next, lost, fingerprints FROM logged_ranges WHERE seq > sealed;
