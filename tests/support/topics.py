"""Creating, filling and reading topics through librdkafka, a client that shares no code with the product's."""

import contextlib
import uuid

import orjson
from confluent_kafka import Consumer, ConsumerGroupState, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from tests.support.processes import wait_for

TIMEOUT_SECONDS = 60
LONGEST_TRANSACTION_MS = 900_000


def unique(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


class Topics:
    """The topics of the cluster at `address`. Each call returns once the broker has done the work."""

    def __init__(self, address):
        self.address = address

    def client_config(self):
        return {"bootstrap.servers": self.address, "log_level": 2}

    def create_topic(self, name=None, partitions=1, config=None):
        """Returns the name, a fresh one by default. `config` is Kafka's: {"cleanup.policy": "compact"}."""
        name = name or unique("topic")
        admin = AdminClient(self.client_config())
        admin.create_topics([NewTopic(name, partitions, config=config or {})])[name].result(TIMEOUT_SECONDS)
        wait_for(lambda: len(self._partitions(admin, name)) == partitions)
        return name

    def create_inputs(self, partitions=1):
        """The names of a fresh events topic and a fresh compacted settings topic."""
        return (
            self.create_topic(unique("events"), partitions),
            self.create_topic(unique("settings"), partitions, {"cleanup.policy": "compact"}),
        )

    def grow_topic(self, name, partitions):
        admin = AdminClient(self.client_config())
        admin.create_partitions([NewPartitions(name, partitions)])[name].result(TIMEOUT_SECONDS)
        wait_for(lambda: len(self._partitions(admin, name)) == partitions)

    def delete_topic(self, name):
        admin = AdminClient(self.client_config())
        admin.delete_topics([name])[name].result(TIMEOUT_SECONDS)
        wait_for(lambda: not self._partitions(admin, name))

    def producer(self, config=None):
        """librdkafka's own producer, for what `produce` and `transaction` do not cover."""
        return Producer({**self.client_config(), "enable.idempotence": True, **(config or {})})

    def produce(self, topic, records, config=None, **options):
        """Write dicts (as JSON, keyed by their `user_id`), bytes (unkeyed) or (key, dict | bytes | None) pairs.

        `config` is librdkafka's, such as {"compression.type": "zstd"}. `options` are `partition` and `timestamp`.
        """
        failures = []
        reports = {"delivery.report.only.error": True, "on_delivery": lambda error, _: failures.append(error)}
        _send(self.producer({**reports, **(config or {})}), topic, records, options)
        if failures:
            raise KafkaException(failures[0])

    @contextlib.contextmanager
    def transaction(self, topic, records, config=None, commit=True):
        """Like `produce`, in a transaction that is open inside `with`, and then committed or aborted."""
        identity = {"transactional.id": unique("writer"), "transaction.timeout.ms": LONGEST_TRANSACTION_MS}
        producer = self.producer({**identity, **(config or {})})
        producer.init_transactions(TIMEOUT_SECONDS)
        producer.begin_transaction()
        _send(producer, topic, records, {})
        yield
        (producer.commit_transaction if commit else producer.abort_transaction)(TIMEOUT_SECONDS)

    def assignments(self, topic):
        """For each member of a settled consumer group that holds partitions of the topic, their numbers."""
        admin = AdminClient(self.client_config())
        listing = admin.list_consumer_groups(states={ConsumerGroupState.STABLE}).result(TIMEOUT_SECONDS)
        names = [group.group_id for group in listing.valid]
        groups = admin.describe_consumer_groups(names).values() if names else ()
        held = (
            [each.partition for each in member.assignment.topic_partitions if each.topic == topic]
            for group in groups
            for member in group.result(TIMEOUT_SECONDS).members
        )
        return [partitions for partitions in held if partitions]

    def consume(self, topic):
        """Every committed message now in the topic, as librdkafka's messages: `.key()`, `.value()`, `.offset()`."""
        return list(self.stream(topic))

    def stream(self, topic):
        """What `consume` returns, a message at a time."""
        reading = {"group.id": unique("reader"), "enable.partition.eof": True, "enable.auto.commit": False}
        consumer = Consumer({**self.client_config(), **reading, "fetch.wait.max.ms": 10, "fetch.queue.backoff.ms": 10})
        try:
            unfinished = set(self._partitions(consumer, topic))
            consumer.assign([TopicPartition(topic, partition, offset=0) for partition in unfinished])
            while unfinished:
                message = consumer.poll(TIMEOUT_SECONDS)
                if message is None:
                    raise TimeoutError(f"no answer from {topic}")
                if not message.error():
                    yield message
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unfinished.discard(message.partition())
                else:
                    raise KafkaException(message.error())
        finally:
            consumer.close()

    @staticmethod
    def _partitions(client, name):
        # Asking for all topics never creates one.
        topic = client.list_topics(timeout=TIMEOUT_SECONDS).topics.get(name)
        return [number for number, partition in topic.partitions.items() if partition.leader >= 0] if topic else []


def _send(producer, topic, records, options):
    producer.list_topics(topic, TIMEOUT_SECONDS)  # spares a second's wait for metadata
    for record in records:
        key, value = _encode(record)
        while True:
            try:
                producer.produce(topic, value, key, **options)
                break
            except BufferError:
                producer.poll(0.01)
    wait_for(lambda: producer.flush(0.01) == 0, TIMEOUT_SECONDS, interval=0)


def _encode(record):
    if isinstance(record, dict):
        user = record.get("user_id")
        return None if user is None else str(user), orjson.dumps(record)
    key, value = record if isinstance(record, tuple) else (None, record)
    return key, orjson.dumps(value) if isinstance(value, dict) else value
