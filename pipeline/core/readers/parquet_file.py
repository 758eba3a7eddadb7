"""Anyone's Parquet table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import MAX_FILE_BYTES, open_bytes


def is_parquet(path: Path) -> bool:
    with open_bytes(path, None) as stream:
        return stream.read(4) == b"PAR1"


def parquet_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, and its values by column."""
    with open_bytes(path, MAX_FILE_BYTES) as stream:
        try:
            table = pq.ParquetFile(stream).read(use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise MimicapError(f"{path}: not a whole Parquet file ({error}). Fetch or write it again.") from error
    for position, column in enumerate(table.schema):
        if column.type == pa.float32():  # Python would turn its 1.1 into 1.100000023841858
            table = table.set_column(position, column.name, table[position].cast(pa.string()).cast(pa.float64()))
    for number, row in enumerate((row for batch in table.to_batches(10_000) for row in batch.to_pylist()), 1):
        yield f"{path}, row {number}", row
