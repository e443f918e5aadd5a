"""A request for a topic's id, which aiokafka lacks."""

from __future__ import annotations

from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema, TaggedFields

_TEXT = CompactString("utf-8")
_NODES = CompactArray(Int32)
_TAGS = ("tags", TaggedFields)
_TOPIC_ID = (("id_high", Int64), ("id_low", Int64))


class _MetadataResponse10(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 10
    _PARTITION = (("error", Int16), ("index", Int32), ("leader", Int32), ("epoch", Int32))
    _REPLICAS = (("replicas", _NODES), ("in_sync", _NODES), ("offline", _NODES))
    SCHEMA = Schema(
        ("throttle_ms", Int32),
        ("brokers", CompactArray(("node", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)),
        ("cluster", _TEXT),
        ("controller", Int32),
        (
            "topics",
            CompactArray(
                ("error", Int16),
                ("name", _TEXT),
                *_TOPIC_ID,
                ("internal", Boolean),
                ("partitions", CompactArray(*_PARTITION, *_REPLICAS, _TAGS)),
                ("operations", Int32),
                _TAGS,
            ),
        ),
        ("operations", Int32),
        _TAGS,
    )


class _MetadataRequest10(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION, RESPONSE_TYPE = 3, 10, True, _MetadataResponse10
    SCHEMA = Schema(
        ("topics", CompactArray(*_TOPIC_ID, ("name", _TEXT), _TAGS)),
        ("create", Boolean),
        ("cluster_operations", Boolean),
        ("topic_operations", Boolean),
        _TAGS,
    )


class DescribeTopic(Request[_MetadataRequest10]):  # type: ignore[misc]
    """Metadata in the first version that has topic ids (Kafka 2.8). A topic gets a new id when it is re-created."""

    API_KEY = 3

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, struct: type[_MetadataRequest10]) -> _MetadataRequest10:
        return struct([(0, 0, self._topic, {})], False, False, False, {})
