"""A view for each kind of table under results/, with columns for what a file's path says of it.

Paths are relative to the project's folder, so that a catalogue of the views outlives a move.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.scoring import SCORES

CATALOGUE_VERSION = 1
_WILDCARD = re.compile(r"\{(\w+)\}")


VIEWS = {
    "clips": (tables.CLIPS, paths.CLIPS),
    "captions": (tables.CAPTIONS, paths.CAPTIONS),
    "parses": (tables.PARSES, paths.CAPTION_PARSES.replace("captions.", "{source}.")),
    "tokens": (tables.TOKENS, paths.CAPTION_TOKENS),
    "exemplars": (tables.EXEMPLARS, paths.EXEMPLARS),
    "filters": (tables.FILTERS, paths.FILTERS),
    "videos": (tables.VIDEOS, paths.STATUS.replace("{store}", "{backbone}")),
    "features": (tables.FEATURES, paths.FEATURES.replace("{store}", "{backbone}")),
    "packed": (tables.PACKED, paths.PACK_INDEX),
    "drafts": (tables.DRAFTS, paths.DRAFTS),
    "history": (tables.HISTORY, paths.HISTORY),
    "predictions": (tables.PREDICTIONS, paths.PREDICTIONS),
    "prediction_parses": (tables.PARSES, paths.PREDICTION_PARSES),
    "scores": (SCORES, paths.SCORES),
}


def create_views(connection: duckdb.DuckDBPyConnection, names: Iterable[str] = VIEWS) -> None:
    for name in names:
        connection.execute(f"CREATE VIEW {name} AS {_select(*VIEWS[name])}")


def write_catalogue() -> None:
    """A database of the views alone, in a format that any DuckDB from 1.0 on can open."""
    path = Path(paths.CATALOGUE)
    with atomic(path) as draft:
        try:
            with duckdb.connect(draft, config={"storage_compatibility_version": "v1.0.0"}) as connection:
                create_views(connection)
                connection.execute(f"CREATE MACRO mimicap_format_version() AS {CATALOGUE_VERSION}")
        except duckdb.Error as error:
            raise MimicapError(f"{path}: DuckDB could not write it ({error}).") from error


def _select(table: tables.Table, pattern: str) -> str:
    """Where there are no files yet, it has the same columns and no rows."""
    names, glob = _WILDCARD.findall(pattern), _WILDCARD.sub("*", pattern)
    kinds = {name: "INTEGER" if name == "seed" else "VARCHAR" for name in names if name != "shard"}
    if not (files := list(Path().glob(glob))):
        kinds |= {field.name: _sql_type(field.type) for field in table.schema}
        columns = [f'NULL::{kind} AS "{name}"' for name, kind in kinds.items()]
        return f"SELECT {', '.join(columns)} WHERE false"
    for file in files:
        table.about(file)  # it refuses a file from a later release
    parts = _WILDCARD.sub("([^/]+)", pattern)
    columns = [
        f"regexp_extract(filename, '{parts}', {names.index(name) + 1})::{kind} AS {name}"
        for name, kind in kinds.items()
    ]
    source = f"read_parquet('{glob}', filename = true, union_by_name = true)"
    return f"SELECT {', '.join(columns)}, * EXCLUDE (filename) FROM {source}"


def _sql_type(kind: pa.DataType) -> str:
    """DuckDB knows Arrow's names for types, and reads a half float as a float."""
    return f"{_sql_type(kind.value_type)}[]" if pa.types.is_list(kind) else str(kind).removeprefix("half")
