"""What aiokafka 0.14 has no option for. Importing this puts the replacements for its internals in place."""

from functools import partial
from types import SimpleNamespace

import aiokafka.client
import aiokafka.conn
from aiokafka.consumer import fetcher
from aiokafka.protocol.metadata import MetadataRequest

from monitor.adapters.kafka.internals import connection, fetches

fetcher.MemoryRecords, fetcher.PartitionRecords = fetches.Batches, fetches.PartitionRecords
aiokafka.conn.AIOKafkaConnection, aiokafka.conn.AIOKafkaProtocol = connection.Connection, connection.Responses
aiokafka.conn.io = SimpleNamespace(BytesIO=connection.InPlace)
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)
