"""Quix Streams, with the whole job in one step: every further step or stateful operator costs it more."""

from quixstreams import Application

from benchmarks.throughput.peers.job import Task, handler

task = Task.from_command_line()
app = Application(
    broker_address=task.kafka,
    consumer_group=task.events_topic,
    auto_offset_reset="earliest",
    # By default librdkafka sleeps for a second whenever its queue has filled.
    consumer_extra_config={"fetch.queue.backoff.ms": 10},
)
app.dataframe(app.topic(task.events_topic, value_deserializer="json")).update(handler(task))
app.run()
