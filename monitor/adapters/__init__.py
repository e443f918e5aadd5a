"""The only I/O: Kafka, files, ClickHouse and alert receivers."""
