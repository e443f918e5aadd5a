"""The rows of a Parquet file as JSON objects."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from monitor.adapters.file_lines import Batch
from monitor.errors import InputError
from monitor.records.sources import column_names

_BATCH_ROWS = 2_000
_BUFFER_BYTES = 2**20


def parquet_batches(stream: IO[bytes], required: Sequence[str]) -> Iterator[Batch]:
    with ExitStack() as stack:
        if not stream.seekable():  # Parquet's index is at its end
            spooled = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, spooled)
            stream = spooled
        try:
            file = pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            schema = pa.schema([field.with_type(_plain(field.type)) for field in file.schema_arrow])
            names, before = column_names(schema.names, required), 0
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                rows = batch.cast(schema, safe=False).rename_columns(names).to_pylist(maps_as_pydicts="lossy")
                options = orjson.OPT_NAIVE_UTC | orjson.OPT_NON_STR_KEYS
                yield [orjson.dumps(row, _as_text, options) for row in rows], range(before + 1, before + 1 + len(rows))
                before += len(rows)
        except (pa.ArrowException, ValueError, OverflowError) as error:
            raise InputError(f"the Parquet data cannot be read: {error}") from None


def _plain(kind: Any) -> Any:
    """A column's type as one that always has a Python value: text may be invalid, and datetime has no nanoseconds."""
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us")
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain(field.type)) for field in kind])
    return pa.large_binary() if pa.types.is_string(kind) or pa.types.is_large_string(kind) else kind


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
