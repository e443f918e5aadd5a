from itertools import pairwise
from random import Random

import numpy as np
import orjson
import pytest

from monitor.counting.counter import Counter, Pipeline
from monitor.counting.event_ids import hash_ids
from monitor.records.batches import Fault, Raw
from tests.support.streams import START


def traffic(random, count):
    """Optional fields come in stretches, so that some parts lack them altogether."""
    for n in range(count):
        text = random.choice(["", " ", "ja", "schön", "서울 😀", "nul\0", "wort " * 400, "слово " * 400])
        event = {"user_id": f"u{n % 50}", "release": f"r{n // 700}", "ts": START + n, "text": text}
        if n // 1000 % 2:
            event |= {"event_id": f"e{n}", "languages": ["de"], "hint": ["fr"], "detected_language": "ko"}
            event |= {"labels": {"site": f"s{n % 3}"}}
        yield orjson.dumps(event) if random.random() > 0.01 else b"not json"


def plain(column):
    return [column.names[code] for code in column.codes]


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_is_the_same_however_its_records_arrive(seed):
    random, counter = Random(seed), Counter(Pipeline(labels=("site",)), "secret")
    raw = Raw(list(traffic(random, 5000)), np.arange(5000) + START)
    intake = counter.intake()
    for start, stop in pairwise([0, *sorted(random.choices(range(5000), k=seed**4)), 5000]):
        intake.add(raw.cut(slice(start, stop)))
    batch, events = intake.finish(START), counter.events.decode(raw)

    assert batch.problems == events.problems != {}
    assert batch.fault.tolist() == events.fault.tolist()
    assert batch.ts.tolist() == events.ts.tolist()
    assert batch.texts.take(np.arange(5000)) == events.text
    assert batch.pseudonyms.tolist() == counter.users.pseudonyms(events.user_id).tolist()
    assert batch.event_ids.tolist() == hash_ids(events.event_id).tolist()
    assert (plain(batch.release), plain(batch.labels["site"])) == (events.release, events.labels["site"])
    assert (batch.languages, batch.hint) == (events.languages, events.hint)
    assert batch.detected_language == events.detected_language


def test_an_event_that_is_rejected_for_its_time_does_not_use_up_its_id():
    event = {"event_id": "e", "user_id": "u", "release": "r", "text": "ja"}
    raw = Raw([orjson.dumps(event | {"ts": ts}) for ts in (2 * START, START)])
    batch = Counter(Pipeline(), "secret").decode(raw, START)
    assert batch.fault.tolist() == [Fault.BAD_TIMESTAMP, Fault.NONE]
    assert (batch.event_ids != 0).tolist() == [False, True]
