-- What each receiver has been told of each alert. The row with the highest step holds, and writers race for each step.
CREATE TABLE IF NOT EXISTS deliveries
(
    receiver LowCardinality(String),
    alert String COMMENT 'Its id in alerts',
    step UInt32,
    state LowCardinality(String) COMMENT 'owed, firing, late, resolved or dropped',
    holder UInt64 COMMENT 'The worker that is sending it now, or 0',
    at DateTime('UTC'),
    fired_at DateTime('UTC')
)
ENGINE = MergeTree
ORDER BY (receiver, alert, step)
TTL at + INTERVAL 400 DAY
SETTINGS non_replicated_deduplication_window = 1000, fsync_after_insert = 1;
