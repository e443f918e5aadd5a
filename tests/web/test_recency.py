import pytest

from monitor.adapters.store.recency import HOUR, last_hour

NOW = 100


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        pytest.param({7: 1}, 7, id="one record"),
        pytest.param({7: 9000, 8: 2}, 8, id="the last hour has just begun"),
        pytest.param({7: 9000, 50: 1, 51: 1, 90: 3}, 7, id="strays after old data"),
        pytest.param({7: 9000, 50: 500}, 50, id="traffic that came back"),
        pytest.param({99: 2, 101: 1}, 99, id="a stray ahead of the clock"),
        pytest.param({99: 900, 100: 900, 101: 900}, 100, id="a producer whose clock is ahead"),
        pytest.param({3: 1, 200: 900, 900: 1}, 200, id="a file dated ahead of the clock"),
    ],
)
def test_last_hour(records, expected):
    assert last_hour({hour * HOUR: count for hour, count in records.items()}, NOW * HOUR) == expected * HOUR
