"""The columnar structures against plain readings of what they promise."""

from random import Random

import numpy as np
import pytest

from monitor.counting.event_ids import RecentIds, repeats, window_start
from monitor.counting.fingerprints import Fingerprints
from monitor.counting.habits import likely_language
from monitor.counting.names import OTHER, Coder, Names
from monitor.counting.places import Places
from monitor.counting.preferences import NO_SETTINGS, Preferences
from monitor.counting.tally import Groups
from monitor.counting.users import NOBODY, Users
from monitor.records.batches import NO_TIME


def test_each_user_keeps_one_row_while_the_table_grows():
    random, users, rows = Random(1), Users("secret", 100_000), {}
    for _ in range(30):
        ids = [f"u{random.randrange(20_000)}" for _ in range(random.randrange(1, 3000))]
        known = [rows.get(user, NOBODY) for user in ids]
        assert users.find(users.pseudonyms(ids)).tolist() == known
        for user, row in zip(ids, users.admit(users.pseudonyms(ids)).tolist(), strict=True):
            assert rows.setdefault(user, row) == row
    assert sorted(rows.values()) == list(range(1, len(rows) + 1))


def test_users_past_the_capacity_and_anonymous_ones_are_nobody():
    users = Users("secret", 2)
    rows = users.admit(users.pseudonyms(["", "a", "b", "c"]))
    assert rows[0] == NOBODY
    assert sorted(rows[1:]) == [NOBODY, 1, 2]


def test_a_pseudonym_depends_on_the_secret():
    assert Users("one", 1).pseudonyms(["u1"]) == Users("one", 1).pseudonyms(["u1"])
    assert Users("one", 1).pseudonyms(["u1"]) != Users("two", 1).pseudonyms(["u1"])


@pytest.mark.parametrize("seed", range(5))
def test_settings_apply_from_their_own_time_in_any_order_of_arrival(seed):
    random, preferences, history = Random(seed), Preferences(1000), {}
    for _ in range(10):
        changes = [(random.randint(1, 20), random.randint(-1, 9), random.randint(2, 60)) for _ in range(15)]
        rows, profiles, times = map(np.array, zip(*changes, strict=True))
        preferences.change(rows, profiles, times, np.full(15, NO_TIME))
        for row, profile, time in changes:
            history.setdefault(row, {})[time] = profile
    for row in range(22):
        versions = history.get(row, {})
        plain = [versions.get(max((t for t in versions if t <= now), default=0), NO_SETTINGS) for now in range(62)]
        assert preferences.at(np.full(62, row), np.arange(62)).tolist() == plain


def test_settings_without_a_time_have_always_held_until_a_change_is_sent():
    preferences = Preferences(10)
    preferences.change(np.array([1, 1]), np.array([5, 6]), np.full(2, NO_TIME), np.array([100, 200]))
    assert preferences.at(np.ones(3, int), np.array([0, 199, 200])).tolist() == [5, 5, 6]


@pytest.mark.parametrize("seed", range(5))
def test_repeated_ids_are_found_however_the_records_are_batched(seed):
    random, window = Random(seed), 20
    offsets = np.cumsum([random.choice([1, 1, 1, 2, 45] if n % 50 == 0 else [1]) for n in range(600)])
    ids = np.array([random.randrange(120) for _ in offsets])
    plain = [
        bool(id_) and id_ in ids[(offsets >= window_start(offset, window)) & (offsets < offset)]
        for offset, id_ in zip(offsets, ids, strict=True)
    ]
    recent, cuts = RecentIds(window), sorted(random.sample(range(1, 600), 25))
    batches = zip(np.split(offsets, cuts), np.split(ids, cuts), strict=True)
    assert np.concatenate([recent.repeats(*batch) for batch in batches]).tolist() == plain


def test_partitions_that_take_turns_in_a_batch_keep_their_own_ids():
    places = Places.of([(7, np.array([0, 1])), (2, np.array([5, 6])), (7, np.array([2])), (2, np.array([7, 8]))])
    found = repeats(np.array([10, 11, 10, 12, 11, 11, 12]), places, {2: RecentIds(100), 7: RecentIds(100)})
    assert found.tolist() == [False, False, False, False, True, False, True]


def test_names_past_the_bound_are_pooled_until_a_place_falls_silent():
    def encode(values, day):
        coder = Coder()
        coder.add(values)
        coded = names.encode(coder.column(), day)
        return [coded.names[code] for code in coded.codes]

    names = Names(capacity=2, longest=5)
    assert encode(["a", "too long", "b", "c", "a"], 10) == ["a", OTHER, "b", OTHER, "a"]
    assert encode(["c", "a"], 11) == [OTHER, "a"]
    assert encode(["c", "d", "a"], 12) == ["c", OTHER, "a"]


def test_groups_stay_apart_when_their_codes_overflow_64_bits():
    columns = [np.random.default_rng(n).integers(0, 2, 500) * 2**30 for n in range(6)]
    groups = Groups(columns)
    assert groups.count == len(set(zip(*columns, strict=True)))
    assert all((column == column[groups.sample][groups.of]).all() for column in columns)


def test_fingerprints_agree_only_on_a_common_beginning():
    def of(*batches):
        fingerprints = Fingerprints(b"sixteen byte key")
        return np.concatenate([fingerprints.extend(batch) for batch in batches])

    assert (of([b"a", b"b"], [b"c", b"d"]) == of([b"a"], [b"c", b"b", b"d"])).tolist() == [True, False, False, False]
    assert (of([b"a", b"b"], [b"c"]) == of([b"a", b"b", b"c"])).all()


@pytest.mark.parametrize(
    ("characters", "language"), [("नमस", "hi"), ("ñ¿", "es"), ("çè", "fr"), ("їє", "uk"), ("ßü", "de"), ("ᚠ", None)]
)
def test_a_habit_is_named_by_its_characters(characters, language):
    assert likely_language(map(ord, characters)) == language
