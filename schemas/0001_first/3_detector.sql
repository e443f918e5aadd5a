-- What the detector has concluded. The latest row for a key replaces the earlier ones.

CREATE TABLE IF NOT EXISTS alert_versions
(
    id String,
    kind LowCardinality(String),
    severity LowCardinality(String),
    release Nullable(String),
    language Nullable(String),
    fired_at DateTime('UTC'),
    resolved_at Nullable(DateTime('UTC')),
    since DateTime('UTC') COMMENT 'When the fault is thought to have begun',
    last_evidence DateTime('UTC'),
    rule String,
    baseline String,
    comparison LowCardinality(String),
    evidence Float64,
    script String,
    summary String COMMENT 'For an alert on the monitor itself',
    updated_at DateTime64(6, 'UTC') DEFAULT now64(6)
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY id
SETTINGS fsync_after_insert = 1;

CREATE VIEW IF NOT EXISTS alerts AS
SELECT * EXCEPT updated_at FROM alert_versions FINAL;

CREATE TABLE IF NOT EXISTS standing_versions
(
    rule String,
    release String,
    language String COMMENT 'Empty for the release as a whole',
    role LowCardinality(String),
    baseline Nullable(String),
    comparison LowCardinality(String),
    status LowCardinality(String),
    evidence Float64,
    trusted Bool,
    last_seen DateTime('UTC'),
    whole String COMMENT 'The standing as JSON, for the gate',
    updated_at DateTime64(6, 'UTC') DEFAULT now64(6)
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY (rule, release, language)
SETTINGS old_parts_lifetime = 60;

CREATE VIEW IF NOT EXISTS standings AS
SELECT * EXCEPT whole FROM standing_versions FINAL;

-- A row for each hour that has been evaluated. An evaluation goes on from the detectors' state at the end of one.
CREATE TABLE IF NOT EXISTS checkpoints
(
    hour DateTime('UTC'),
    seen Map(String, UInt64) COMMENT 'The records of each release, to tell when more have come late',
    written_at DateTime64(6, 'UTC') DEFAULT now64(6),
    resumable Bool,
    state String CODEC(ZSTD) TTL toDateTime(written_at) + INTERVAL 60 DAY
)
ENGINE = ReplacingMergeTree(written_at)
ORDER BY hour
SETTINGS index_granularity = 16, min_bytes_for_wide_part = 0;
