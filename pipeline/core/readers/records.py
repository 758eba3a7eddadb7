"""The one reader for tables: CSV, TSV, JSON Lines, or a JSON list of objects, told apart by content."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import (
    json_errors,
    read_lines,
    read_text,
    whole_characters,
    without_repeats,
)

log = logging.getLogger(__name__)
Aliases = Mapping[str, Sequence[str]]

SEPARATORS = "\t,;|"
# How far down the header may be, under titles, notes and a `sep=` line.
HEADER_WITHIN = 50

# JSON under a comment is still taken for JSON, so that the error is about the comment.
_JSON_START = re.compile(r"\s*((//|#|```).*\n\s*)*(\{|\[\s*[{\]])")
_BETWEEN_OBJECTS = re.compile(r"[\s,]*")
_UNIT = re.compile(r"[(\[]\s*(s|secs?|seconds|(h+:)?m+:ss)\s*[)\]]")


@dataclass(frozen=True, slots=True)
class Record:
    """A row, and the line where it starts. An optional field that the file lacks is not in `fields`."""

    line: int
    fields: dict[str, str]


def read_records(path: Path, required: Aliases, optional: Aliases | None = None) -> list[Record]:
    """Read the named fields of each row as text, without surrounding space. Other columns are ignored.

    A field takes the first of its aliases that the file has, or else its own name; case, spaces and
    punctuation do not matter. In JSON, a field that holds a list gives a record for each item.
    """
    text = read_text(path)
    header = _Header(path, required, optional or {})
    records = list(_from_json(text, header) if looks_like_json(text) else _from_delimited(text, header))
    if not records:
        raise MimicapError(f"{path}: it has no rows. Check the path.")
    return records


def has_columns(path: Path, required: Aliases) -> bool:
    """Whether a CSV or TSV file has a header with these fields."""
    return _find_header(list(islice(read_lines(path), HEADER_WITHIN)), _Header(path, required, {})) is not None


def looks_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def is_json_lines(text: str) -> bool:
    """Whether a whole object fills the first line and more follows, so that the text is no one JSON value."""
    first, _, rest = text.strip().partition("\n")
    try:
        return bool(rest) and isinstance(json.loads(first, strict=False), dict)
    except (ValueError, RecursionError):
        return False


@dataclass(frozen=True)
class _Header:
    """The fields that are wanted from a file, and how to find them among its column names."""

    path: Path
    required: Aliases
    optional: Aliases

    def find(self, names: Iterable[str], line: int) -> dict[str, int] | None:
        """Each field's position, or None if a required one is not there."""
        keys = [_key(name) for name in names]
        found = {}
        for field, aliases in {**self.required, **self.optional}.items():
            if key := next((key for key in map(_key, [*aliases, field]) if key in keys), None):
                found[field] = key
        if not found.keys() >= self.required.keys():
            return None
        for field, key in found.items():
            if keys.count(key) > 1:
                raise self.error(line, f"two columns both name the {field}. Rename or remove one.")
        return {field: keys.index(key) for field, key in found.items()}

    def wanted(self) -> str:
        return " and ".join(
            f"the {field} ({', '.join(dict.fromkeys([*aliases, field]))})" for field, aliases in self.required.items()
        )

    def error(self, line: int, message: str) -> MimicapError:
        return MimicapError(f"{self.path}, line {line}: {message}")


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name.casefold()))


def _tidy(cell: str) -> str:
    """Word processors and web pages put in no-break spaces, which would make one id look like another."""
    return cell.replace("\xa0", " ").strip()


def _from_delimited(text: str, header: _Header) -> Iterator[Record]:
    lines = io.StringIO(text).readlines()
    if not (found := _find_header(lines, header)):
        raise MimicapError(
            f"{header.path}: no header row names {header.wanted()}. "
            f"The file starts {text.lstrip()[:80]!r}. Add a header row, or rename its columns."
        )
    top, separator, names, columns = found
    if unused := [name for position, name in enumerate(names) if name and position not in columns.values()]:
        log.info(f"{header.path}: columns not used: {', '.join(unused)}")
    width = max(position for position, name in enumerate(names, 1) if name)
    needed = max((columns[field] + 1 for field in header.required), default=0)
    for line, cells in _rows(lines[top:], top, separator, header):
        is_comment = bool(cells) and cells[0].startswith("# ") and not any(cells[1:])
        if not any(cells) or is_comment or cells[:width] == names[:width]:  # joined files repeat the header
            continue
        if any(cells[width:]) or len(cells) < needed:
            raise header.error(
                line,
                f"the header has {width} columns and this row has {len(cells)}. Give every column, "
                f"and put double quotes around text that holds {separator!r}.",
            )
        cells += [""] * (width - len(cells))
        yield Record(line, {field: cells[position] for field, position in columns.items()})


def _find_header(lines: list[str], header: _Header) -> tuple[int, str, list[str], dict[str, int]] | None:
    """The first line that names the required fields, its separator, its names and the fields' positions."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        if len(line) > csv.field_size_limit():
            continue
        splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in SEPARATORS}
        # A single column is taken as tab-separated, so that its commas stay text.
        for separator in sorted(splits, key=lambda mark: -len(splits[mark])):
            names = [_tidy(name) for name in splits[separator]]
            if columns := header.find(names, number):
                return number, separator, names, columns
    return None


def _rows(lines: list[str], above: int, separator: str, header: _Header) -> list[tuple[int, list[str]]]:
    """Each row's first line and its cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], above + 1
    try:
        for cells in reader:
            if separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
                raise csv.Error("a quotation runs over several rows")
            rows.append((line, [_tidy(cell) for cell in cells]))
            line = above + reader.line_num + 1
    except csv.Error as error:
        if separator != "\t":
            raise header.error(
                line,
                f"a cell's quotes do not pair up, or it is far too long ({error}). "
                'Put double quotes around the whole cell, and write a quote inside it as "".',
            ) from error
        # Scripts write tab-separated files with no quoting, so there a stray quote is just text.
        return [(n, [_tidy(cell) for cell in row.split("\t")]) for n, row in enumerate(lines, above + 1)]
    return rows


def _from_json(text: str, header: _Header) -> Iterator[Record]:
    layouts: dict[tuple[str, ...], dict[str, int] | None] = {}
    for line, item in _json_items(text, header):
        names = tuple(item) if isinstance(item, dict) else ()
        if names not in layouts:
            layouts[names] = header.find(names, line)
        if not (columns := layouts[names]):
            raise header.error(line, f"expected an object with {header.wanted()}. Add or rename its keys.")
        values = {field: item[names[position]] for field, position in columns.items()}
        lists = [field for field, value in values.items() if isinstance(value, list)]
        if len(lists) > 1:
            raise header.error(line, f"{' and '.join(lists)} are lists. Write an object for each item.")
        for row in [values | {lists[0]: one} for one in values[lists[0]] or [None]] if lists else [values]:
            for field, value in row.items():
                if not isinstance(value, str | None):
                    raise header.error(line, f"the {field} is neither text nor a number. Correct it.")
            yield Record(line, {field: _tidy(whole_characters(value or "")) for field, value in row.items()})


def _json_items(text: str, header: _Header) -> Iterator[tuple[int, Any]]:
    """The values of a JSON list or of JSON Lines, one by one so that each has its line."""
    # Numbers stay as they were written. pandas writes a missing value as NaN.
    decoder = json.JSONDecoder(
        parse_int=str,
        parse_float=str,
        parse_constant=lambda name: None if name == "NaN" else name,
        object_pairs_hook=without_repeats,
        strict=False,
    )
    text = text.rstrip()
    is_list = text.lstrip().startswith("[")
    if is_list and not text.endswith("]"):
        raise header.error(text.count("\n") + 1, "the JSON list has no closing `]`. Was the file cut short?")
    position, end = (text.index("[") + 1, len(text) - 1) if is_list else (0, len(text))
    line, counted = 1, 0
    while (gap := _BETWEEN_OBJECTS.match(text, position)) and gap.end() < end:
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        with json_errors(header.path):
            item, position = decoder.raw_decode(text, gap.end())
        yield line, item
