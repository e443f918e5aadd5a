"""What aiokafka 0.14 has no option for. All that leans on its internals is here; importing this puts it in place."""

from functools import partial
from types import SimpleNamespace

import aiokafka.client
import aiokafka.conn
from aiokafka.consumer import fetcher
from aiokafka.protocol.metadata import MetadataRequest

from monitor.adapters.kafka.internals import connection, fetches

fetcher.MemoryRecords, fetcher.PartitionRecords = fetches.Batches, fetches.PartitionRecords
aiokafka.conn.AIOKafkaConnection, aiokafka.conn.AIOKafkaProtocol = connection.Connection, connection.Responses
aiokafka.conn.io = SimpleNamespace(BytesIO=connection.as_file)
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)
