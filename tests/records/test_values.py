import pytest

from monitor.errors import InputError
from monitor.records.batches import NO_TIME, Fault
from monitor.records.values import as_tags
from tests.records.decoding import EVENT, NOON, events, faults

TIMES = [
    (NOON // 1000, NOON),
    (NOON / 1000 + 0.123, NOON + 123),
    (NOON + 123, NOON + 123),
    (NOON + 123.0, NOON + 123),
    (NOON * 1000 + 123_999, NOON + 123),
    (NOON * 10**6 + 123_999_999, NOON + 123),
    (str(NOON), NOON),
    (f" {NOON // 1000}.5 ", NOON + 500),
    ("1.798804800123E+12", NOON + 123),
    ("2027-01-01T12:00:00.123999999Z", NOON + 123),
    ("2027-01-01T14:00:00+02:00", NOON),
    ("2027-01-01 07:00:00-05", NOON),
    ("2027-01-01 12:00:00", NOON),
    ("2027-01-01 12:00:00 UTC", NOON),
    ("20270101T120000Z", NOON),
    (None, NO_TIME),
]
NOT_TIMES = [-1, True, 10**30, 1e300, "nan", "1.7988E+12", "01/02/2027", "1969-01-01T00:00:00Z", [NOON], {}]


def decoded(times):
    return events([EVENT | {"ts": ts} for ts in times])


@pytest.mark.parametrize(
    "value", [["de", "no"], "de,no", " de , no ", "no;q=0.5, de", '["de", "no"]', "['de', 'no']", "{de,no}"]
)
def test_every_form_of_a_list_gives_the_same_tags(value):
    assert as_tags(value) == ("de", "no")


@pytest.mark.parametrize("value", [None, "", [], "[]"])
def test_nothing_gives_no_tags(value):
    assert as_tags(value) == ()


@pytest.mark.parametrize("value", [False, 5, {"de": 1}, [["de"]], ["de", None]])
def test_other_types_are_not_tags(value):
    with pytest.raises(InputError, match="language tag"):
        as_tags(value)


@pytest.mark.parametrize(("ts", "expected"), TIMES)
def test_each_form_of_time_is_read(ts, expected):
    assert decoded([ts, ts]).ts.tolist() == [expected] * 2


@pytest.mark.parametrize("ts", NOT_TIMES)
def test_what_is_no_time_is_rejected_beside_any_form(ts):
    for good, _ in TIMES:
        assert faults(decoded([good, ts])) == faults(decoded([ts, good]))[::-1] == [Fault.NONE, Fault.BAD_TIMESTAMP]


def test_forms_of_time_may_be_mixed():
    times, expected = zip(*(pair for pair in TIMES for _ in range(100)), strict=True)
    assert decoded(times).ts.tolist() == list(expected)
