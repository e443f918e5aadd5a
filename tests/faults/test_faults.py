from tests.faults.suite import FAULTS, Suite


def test_nothing_is_lost_or_doubled_under_one_fault_of_each_kind(own_kafka, own_clickhouse, tmp_path):
    suite = Suite(own_kafka, own_clickhouse, tmp_path, seed=7)
    expected, stored = suite.run(suite.shuffled(len(FAULTS)))
    assert expected["scored"] and expected["skipped"] and expected["rejected"] and expected["unscored"]
    assert stored == expected


def test_the_suite_fails_without_deduplication(own_kafka, own_clickhouse, tmp_path):
    suite = Suite(own_kafka, own_clickhouse, tmp_path, seed=7, deduplicate=False)
    expected, stored = suite.run([("freeze_past_token_window",)])
    assert stored["scored"] > expected["scored"]
