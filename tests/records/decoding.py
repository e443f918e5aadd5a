"""Short ways to decode records in tests. A record is bytes, None, or anything that JSON can write."""

import json

from monitor.config import Config
from monitor.limits import Limits
from monitor.records.batches import Fault, Raw
from monitor.records.events import EventDecoder
from monitor.records.fields import EventFields, SettingsFields
from monitor.records.settings import SettingsDecoder

NOON = 1_798_804_800_000  # 2027-01-01T12:00:00Z
EVENT = {"event_id": "e1", "ts": NOON, "user_id": "u1", "release": "r1", "text": "Danke schön"}
LIMITS = Limits()


def encoded(records):
    return [record if isinstance(record, bytes | None) else json.dumps(record).encode() for record in records]


def event_decoder(table=None, labels=(), limits=LIMITS):
    return EventDecoder(Config({"event_fields": table or {}}).table("event_fields", EventFields), labels, limits)


def events(records, table=None, labels=(), limits=LIMITS, **raw):
    return event_decoder(table, labels, limits).decode(Raw(encoded(records), **raw))


def settings(records, keys=None, **fields):
    return SettingsDecoder(SettingsFields(**fields), LIMITS).decode(Raw(encoded(records), keys=keys and encoded(keys)))


def faults(batch):
    return [Fault(fault) for fault in batch.fault]


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}
