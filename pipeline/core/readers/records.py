"""The one reader for tables: CSV, TSV, JSON Lines, or a JSON list of objects, told apart by content.

The header gives the separator. Sniffers guess it from the rows, and take a caption's `#` for a comment, its
apostrophes for quotes, and a row with a stray comma for the header.
"""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import json_values, looks_like_json
from mimicap.pipeline.core.readers.text import read_lines, read_text, whole_characters

log = logging.getLogger(__name__)
Aliases = Mapping[str, Sequence[str]]

SEPARATORS = "\t,;|"
# How far down the header may be, under titles, notes and a `sep=` line.
HEADER_WITHIN = 50
_UNIT = re.compile(r"[(\[]\s*(s|secs?|seconds|(h+:)?m+:ss)\s*[)\]]")


class Record(NamedTuple):
    """`where` is the file and the place in it. An optional field that the file lacks is not in `fields`."""

    where: str
    fields: dict[str, str]


def read_records(path: Path, required: Aliases, optional: Aliases | None = None) -> list[Record]:
    """Read the named fields of each row as text, without surrounding space. Other columns are ignored.

    A field takes the first of its aliases that the file has, or else its own name; case, spaces and
    punctuation do not matter. In JSON, a field that holds a list gives a record for each item.
    """
    text = read_text(path)
    read = _from_json if looks_like_json(text) else _from_csv
    if not (records := list(read(text, path, required, {**required, **(optional or {})}))):
        raise MimicapError(f"{path}: it has no rows. Check the path.")
    return records


def has_columns(path: Path, required: Aliases) -> bool:
    """Whether a CSV or TSV file has a header with these fields."""
    return _find_header(read_lines(path), required) is not None


def _from_csv(text: str, path: Path, required: Aliases, wanted: Aliases) -> Iterator[Record]:
    lines = io.StringIO(text).readlines()
    if not (header := _find_header(lines, required)):
        raise MimicapError(
            f"{path}: no header row names {_described(required)}. "
            f"The file starts {text.lstrip()[:80]!r}. Add a header row, or rename its columns."
        )
    top, separator, names = header
    columns = _columns(names, wanted, f"{path}, line {top}")
    if unused := [name for position, name in enumerate(names) if name and position not in columns.values()]:
        log.info(f"{path}: columns not used: {', '.join(unused)}")
    width = max(position for position, name in enumerate(names, 1) if name)
    needed = max(columns[field] for field in required) + 1
    for line, row in _rows(lines[top:], top + 1, separator, path):
        cells = [_tidy(cell) for cell in row]
        is_comment = bool(cells) and cells[0].startswith("# ") and not any(cells[1:])
        if not any(cells) or is_comment or cells[:width] == names[:width]:  # joined files repeat the header
            continue
        if any(cells[width:]) or len(cells) < needed:
            raise MimicapError(
                f"{path}, line {line}: the header has {width} columns and this row has {len(cells)}. "
                f"Give every column, and put double quotes around text that holds {separator!r}."
            )
        cells += [""] * (width - len(cells))
        yield Record(f"{path}, line {line}", {field: cells[position] for field, position in columns.items()})


def _find_header(lines: Iterable[str], required: Aliases) -> tuple[int, str, list[str]] | None:
    """The number of the first line that names the required fields, its separator, and its names."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        start = line[: csv.field_size_limit()]
        splits = {mark: next(csv.reader([start], delimiter=mark, skipinitialspace=True)) for mark in SEPARATORS}
        # A single column is taken as tab-separated, so that its commas stay text.
        for separator, names in sorted(splits.items(), key=lambda split: -len(split[1])):
            if len(_keys_found(names, required)) == len(required):
                return number, separator, [_tidy(name) for name in names]
    return None


def _rows(lines: list[str], first_line: int, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    """Each row's first line and its cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], first_line
    try:
        for cells in reader:
            if separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
                raise csv.Error("a quotation runs over several rows")
            rows.append((line, cells))
            line = first_line + reader.line_num
    except csv.Error as error:
        if separator == "\t":  # scripts write these with no quoting, so a stray quote is just text
            return [(number, row.split("\t")) for number, row in enumerate(lines, first_line)]
        raise MimicapError(
            f"{path}, line {line}: a cell's quotes do not pair up, or it is far too long ({error}). "
            'Put double quotes around the whole cell, and write a quote inside it as "".'
        ) from error
    return rows


def _from_json(text: str, path: Path, required: Aliases, wanted: Aliases) -> Iterator[Record]:
    # Numbers stay as they were written. pandas writes a missing value as NaN.
    values = json_values(text, path, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for line, value in values:
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            where = f"{path}, item {number}" if isinstance(value, list) else f"{path}, line {line}"
            names = tuple(item) if isinstance(item, dict) else ()
            if names not in layouts:
                layouts[names] = _columns(names, wanted, where)
            if required.keys() - layouts[names].keys():
                raise MimicapError(f"{where}: expected an object with {_described(required)}. Add or rename its keys.")
            yield from _records_of({field: item[names[at]] for field, at in layouts[names].items()}, where)


def _records_of(values: dict[str, Any], where: str) -> Iterator[Record]:
    lists = {field: value for field, value in values.items() if isinstance(value, list)}
    if len(lists) > 1:
        raise MimicapError(f"{where}: {' and '.join(lists)} are lists. Write an object for each item.")
    rows = [values | {field: item} for field, items in lists.items() for item in items or [None]]
    for row in rows or [values]:
        if odd := [field for field, value in row.items() if not isinstance(value, str | None)]:
            raise MimicapError(f"{where}: the {odd[0]} is neither text nor a number. Correct it.")
        yield Record(where, {field: _tidy(whole_characters(value or "")) for field, value in row.items()})


def _columns(names: Sequence[str], wanted: Aliases, where: str) -> dict[str, int]:
    """The position among `names` of each wanted field that is there."""
    keys, found = [_key(name) for name in names], _keys_found(names, wanted)
    if twice := [field for field, key in found.items() if keys.count(key) > 1]:
        raise MimicapError(f"{where}: two columns both name the {twice[0]}. Rename or remove one.")
    return {field: keys.index(key) for field, key in found.items()}


def _keys_found(names: Sequence[str], wanted: Aliases) -> dict[str, str]:
    keys = {_key(name) for name in names}
    found = {field: [key for key in map(_key, [*aliases, field]) if key in keys] for field, aliases in wanted.items()}
    return {field: matches[0] for field, matches in found.items() if matches}


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name.casefold()))


def _described(fields: Aliases) -> str:
    return " and ".join(f"the {name} ({', '.join(dict.fromkeys([*fields[name], name]))})" for name in fields)


def _tidy(cell: str) -> str:
    """Word processors and web pages put in no-break spaces, which would make one id look like another."""
    return cell.replace("\xa0", " ").strip()
