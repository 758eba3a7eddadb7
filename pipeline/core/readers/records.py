"""The one reader for tables: CSV, TSV, JSON, JSON Lines or Parquet, told apart by content."""

import logging
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import time, timedelta
from itertools import chain, islice, starmap
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.core.readers.cells import tidy, time_pairs, unpacked
from mimicap.pipeline.core.readers.csv_file import csv_rows, find_header
from mimicap.pipeline.core.readers.fields import Aliases, Fields
from mimicap.pipeline.core.readers.json_file import Number, json_values, looks_like_json
from mimicap.pipeline.core.readers.layouts import WRAPPERS, Entry, entries, listed
from mimicap.pipeline.core.readers.parquet_file import is_parquet, parquet_rows
from mimicap.pipeline.core.readers.text import read_lines, read_text, whole_characters

log = logging.getLogger(__name__)
SAMPLES = 20


class Record(NamedTuple):
    """`where` is the file and the place in it. An optional field that the file lacks is not in `fields`."""

    where: str
    fields: dict[str, str]


def read_records(path: Path, required: Aliases, optional: Aliases | None = None) -> list[Record]:
    return read_table(path, Fields(required, optional or {})).records


def read_table(path: Path, fields: Fields) -> "Table":
    table = Table(_entries(path, fields), fields, str(path))
    if not table.records:
        raise MimicapError(f"{path}: it has no rows. Check the path.")
    if table.unused:
        log.info(f"{path}: columns not used: {_shown(table.unused)}")
    return table


def has_columns(path: Path, required: Aliases) -> bool:
    """Whether a CSV or TSV file has a header with these fields."""
    return find_header(read_lines(path), Fields(required)) is not None


class Table:
    """Rows as records of text, without surrounding space: one record for each text that a row holds.

    `columns` has the column that each field was first read from, and `unused` a few values of every other column.
    """

    def __init__(self, rows: Iterable[Entry], fields: Fields, source: str) -> None:
        self.columns: dict[str, str] = {}
        self.unused: dict[str, list[Any]] = {}
        self._fields = fields
        # The objects in a column that the user named keep their text under any usual name.
        self._usual = replace(fields, named={k: column for k, column in fields.named.items() if k != fields.text})
        self._layouts: dict[tuple[Any, ...], tuple[dict[str, Any], list[Any]]] = {}
        self._not_a_pair = ""
        self.records = [
            record
            for where, row, name in rows
            for record in self._records(row, where, {} if name is None else {fields.id: name}, fields)
        ]
        if self._not_a_pair and ("times" in self.columns or fields.named.get("times")):
            raise MimicapError(f"{self._not_a_pair} is not a start and an end. Write it like [5, 12.5].")
        for field, column in fields.named.items():
            if column and field not in self.columns and self.records:
                raise MimicapError(f"{source}: it has no column {column!r}. Correct {fields.setting}.")

    def _records(self, row: Any, where: str, outer: dict[str, Any], fields: Fields) -> Iterator[Record]:
        """An object inside a row takes the row's id, and whichever other fields it lacks."""
        if not isinstance(row, Mapping):
            raise MimicapError(f"{where}: expected an object with {fields.described()}. Correct it.")
        columns, others = self._layout(row, where, fields)
        values = outer | {field: row[name] for field, name in columns.items() if field != "times"}
        if fields.id in outer:
            values[fields.id] = outer[fields.id]
        text_column = columns.get(fields.text) or _nested_column(row, others)
        if lacking := ([] if fields.id in values else [fields.id]) + ([] if text_column else [fields.text]):
            raise MimicapError(
                f"{where}: expected an object with {fields.described()}, but it has no {lacking[0]}. "
                f"Its keys are {_shown(row) or 'none'}. Rename them{fields.advice}."
            )
        for name in others:
            if name != text_column:
                self._sample(name, row[name])

        content = unpacked(row[text_column], where)
        values[fields.text] = content
        lists = [field for field, value in values.items() if isinstance(value, list)]
        if isinstance(content, str) and not lists and "times" not in columns:  # nearly every row of a large table
            yield Record(where, _as_text(values, where))
            return
        if len(lists) > 1:
            raise MimicapError(f"{where}: {' and '.join(lists)} are lists. Write an object for each item.")
        texts = (list(content) or [None]) if isinstance(content, list | tuple) else [content]
        for text, times in self._timed(texts, row, columns, where):
            if isinstance(text, list | tuple):
                raise MimicapError(f"{where}: a {fields.text} is a list, not text. Give each as one string.")
            if not isinstance(text, Mapping):
                yield from _plain_records(values | times | {fields.text: text}, where)
            elif fields.text not in columns:
                yield from self._records(text, where, values | times, fields)
            elif fields.text in self._layout(text, where, self._usual)[0]:
                yield from self._records(text, where, values | times, self._usual)
            else:
                raise MimicapError(f"{where}: the {fields.text} is neither text nor a number. Correct it.")

    def _layout(self, row: Mapping[Any, Any], where: str, fields: Fields) -> tuple[dict[str, Any], list[Any]]:
        """Each field's key in rows that have these keys, and their other keys."""
        if (layout := (fields is self._usual, *row)) not in self._layouts:
            columns = fields.columns([name for name in row if isinstance(name, str)], where)
            if "start" in columns:
                columns.pop("times", None)
            self._layouts[layout] = columns, [name for name in row if name not in columns.values()]
            self.columns = {field: name for field, name in columns.items() if field != "times"} | self.columns
        return self._layouts[layout]

    def _timed(
        self, texts: list[Any], row: Mapping[Any, Any], columns: dict[str, Any], where: str
    ) -> list[tuple[Any, dict[str, Any]]]:
        """Each text with its start and end. A column such as `timestamp` may also hold dates, which are not used."""
        cell = row[columns["times"]] if "times" in columns else None
        if _is_blank(cell):
            return [(text, {}) for text in texts]
        if not (pairs := time_pairs(cell)):
            self._not_a_pair = self._not_a_pair or f"{where}: {str(cell)[:40]!r}"
            self._sample(columns["times"], cell)
            return [(text, {}) for text in texts]
        self.columns.setdefault("times", columns["times"])
        times = [{"start": start, "end": end} for start, end in pairs]
        if len(texts) == 1 or len(times) == 1:
            return [(text, pair) for text in texts for pair in times]
        if len(texts) != len(times):
            raise MimicapError(f"{where}: {len(times)} timestamps for {len(texts)} sentences. Give one for each.")
        return list(zip(texts, times, strict=True))

    def _sample(self, name: Any, value: Any) -> None:
        if len(samples := self.unused.setdefault(str(name), [])) < SAMPLES and not _is_blank(value):
            samples.append(value)


def _entries(path: Path, fields: Fields) -> Iterator[Entry]:
    if is_parquet(path):
        return starmap(Entry, parquet_rows(path))
    if not looks_like_json(text := read_text(path)):
        return starmap(Entry, csv_rows(text, path, fields))
    # Numbers stay as they were written. pandas writes a missing value as NaN.
    values = json_values(text, path, parse_int=Number, parse_float=Number, parse_constant=lambda _: None)
    if len(first := list(islice(values, 2))) == 1:
        return entries(first[0][1], str(path), fields, f"{path}, line {first[0][0]}")
    return chain.from_iterable(
        listed(value, str(path)) if isinstance(value, list) else [Entry(f"{path}, line {line}", value)]
        for line, value in chain(first, values)
    )


def _nested_column(row: Mapping[Any, Any], names: list[Any]) -> Any:
    """The one key, such as `segments`, that holds a list of objects."""
    lists = {name: row[name] for name in names if isinstance(row[name], list)}
    found = [name for name, items in lists.items() if items and isinstance(items[0], Mapping)]
    found = found or [name for name, items in lists.items() if name in WRAPPERS and not items]
    return found[0] if len(found) == 1 else None


def _plain_records(values: dict[str, Any], where: str) -> list[Record]:
    """A field that holds a list, such as several videos with one caption, gives a record for each item."""
    rows = [values | {k: item} for k, items in values.items() if isinstance(items, list) for item in items or [None]]
    return [Record(where, _as_text(row, where)) for row in rows or [values]]


def _as_text(values: dict[str, Any], where: str) -> dict[str, str]:
    texts = {}
    for field, value in values.items():
        if isinstance(value, str):
            texts[field] = tidy(whole_characters(value))
        elif _is_blank(value):
            texts[field] = ""
        elif isinstance(value, numbers.Number | timedelta | time | PurePath) and not isinstance(value, bool):
            texts[field] = str(value)
        else:
            raise MimicapError(f"{where}: the {field} is neither text nor a number. Correct it.")
    return texts


def _is_blank(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or (isinstance(value, str | list) and not value)


def _shown(names: Iterable[Any]) -> str:
    return printable(", ".join(str(name)[:40] for name in islice(names, SAMPLES)))
