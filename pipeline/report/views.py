"""A view for each kind of table under results/, with columns for what a file's path says of it.

Paths are relative to the project's folder, so that a catalogue of the views outlives a move.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.schema import SCORES

CATALOGUE_VERSION = 1
_SQL_TYPES = {"string": "VARCHAR", "int32": "INTEGER", "int64": "BIGINT", "double": "DOUBLE"}
_WILDCARD = re.compile(r"\{(\w+)\}")


class View(NamedTuple):
    table: tables.Table
    pattern: str

    @property
    def glob(self) -> str:
        return _WILDCARD.sub("*", self.pattern)

    def select(self) -> str:
        """Where there are no files yet, it has the same columns and no rows."""
        names = _WILDCARD.findall(self.pattern)
        kinds = {name: "INTEGER" if name == "seed" else "VARCHAR" for name in names if name != "shard"}
        if not (files := list(Path().glob(self.glob))):
            kinds |= {field.name: _sql_type(field.type) for field in self.table.schema}
            columns = [f'NULL::{kind} AS "{name}"' for name, kind in kinds.items()]
            return f"SELECT {', '.join(columns)} WHERE false"
        for file in files:
            self.table.about(file)  # it refuses a file from a later release
        parts = _WILDCARD.sub("([^/]+)", self.pattern)
        columns = [
            f"regexp_extract(filename, '{parts}', {names.index(name) + 1})::{kind} AS {name}"
            for name, kind in kinds.items()
        ]
        source = f"read_parquet('{self.glob}', filename = true, union_by_name = true)"
        return f"SELECT {', '.join(columns)}, * EXCLUDE (filename) FROM {source}"


VIEWS = {
    "clips": View(tables.CLIPS, paths.CLIPS),
    "captions": View(tables.CAPTIONS, paths.CAPTIONS),
    "parses": View(tables.PARSES, paths.CAPTION_PARSES.replace("captions.", "{source}.")),
    "tokens": View(tables.TOKENS, paths.CAPTION_TOKENS),
    "exemplars": View(tables.EXEMPLARS, paths.EXEMPLARS),
    "filters": View(tables.FILTERS, paths.FILTERS),
    "videos": View(tables.VIDEOS, paths.STATUS.replace("{store}", "{backbone}")),
    "features": View(tables.FEATURES, paths.FEATURES.replace("{store}", "{backbone}")),
    "packed": View(tables.PACKED, paths.PACK_INDEX),
    "drafts": View(tables.DRAFTS, paths.DRAFTS),
    "history": View(tables.HISTORY, paths.HISTORY),
    "predictions": View(tables.PREDICTIONS, paths.PREDICTIONS),
    "prediction_parses": View(tables.PARSES, paths.PREDICTION_PARSES),
    "scores": View(SCORES, paths.SCORES),
}


def create_views(connection: duckdb.DuckDBPyConnection, names: Iterable[str] = VIEWS) -> None:
    for name in names:
        connection.execute(f"CREATE VIEW {name} AS {VIEWS[name].select()}")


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


def _sql_type(kind: pa.DataType) -> str:
    return f"{_sql_type(kind.value_type)}[]" if pa.types.is_list(kind) else _SQL_TYPES.get(str(kind), "FLOAT")
