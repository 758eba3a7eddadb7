"""CSV and TSV, and the field's tables that have no header.

The header gives the separator. Sniffers guess it from the rows, and take a caption's `#` for a comment, its
apostrophes for quotes, and a row with a stray comma for the header.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.cells import tidy
from mimicap.pipeline.core.readers.fields import Fields

SEPARATORS = "\t,;|"
# How far down the header may be, under titles, notes and a `sep=` line.
HEADER_WITHIN = 50
_LSMDC_TIME = re.compile(r"\d\d\.\d\d\.\d\d\.\d+")


def csv_rows(text: str, path: Path, fields: Fields) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells by column."""
    lines = io.StringIO(text).readlines()
    if not (header := find_header(lines, fields)):
        yield from _without_header(lines, path, fields)
        return
    top, separator, names = header
    columns = fields.columns(names, f"{path}, line {top}")
    width = max(position for position, name in enumerate(names, 1) if name)
    needed = max(names.index(columns[field]) for field in fields.required) + 1
    for line, cells in _filled_rows(lines[top:], top + 1, separator, path):
        if cells[:width] == names[:width]:  # joined files repeat the header
            continue
        if any(cells[width:]) or len(cells) < needed:
            raise MimicapError(
                f"{path}, line {line}: the header has {width} columns and this row has {len(cells)}. "
                f"Give every column, and put double quotes around text that holds {separator!r}."
            )
        cells += [""] * (width - len(cells))
        yield f"{path}, line {line}", {name: cell for name, cell in zip(names, cells, strict=False) if name}


def find_header(lines: Iterable[str], fields: Fields) -> tuple[int, str, list[str]] | None:
    """The number of the first line that names the required fields, its separator, and its names."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        start = line[: csv.field_size_limit()]
        splits = {mark: next(csv.reader([start], delimiter=mark, skipinitialspace=True)) for mark in SEPARATORS}
        # A single column is taken as tab-separated, so that its commas stay text.
        for separator, names in sorted(splits.items(), key=lambda split: -len(split[1])):
            if fields.required.keys() <= fields.among(names).keys():
                return number, separator, [tidy(name) for name in names]
    return None


def _without_header(lines: list[str], path: Path, fields: Fields) -> Iterator[tuple[str, dict[str, str]]]:
    """An id, a tab and a caption on each line. LSMDC puts four times between, which its cut clips do not need."""
    rows = _filled_rows(lines, 1, "\t", path) if len(fields.required) == 2 and not fields.named else []
    texts = [_last_cell(cells) for _, cells in rows]
    if not rows or texts[0] is None or (_is_unknown_header(texts) and not fields.any_two_columns):
        raise MimicapError(
            f"{path}: no header row names {fields.described()}. The file starts "
            f"{''.join(lines[:HEADER_WITHIN]).lstrip()[:80]!r}. Add a header row, or rename its columns{fields.advice}."
        )
    for (line, cells), text in zip(rows, texts, strict=True):
        if text is None:
            raise MimicapError(
                f"{path}, line {line}: the file has no header row, and this row is not laid out as the first is. "
                "Give an id, a tab and a caption on each line."
            )
        yield f"{path}, line {line}", {fields.id: cells[0], fields.text: text}


def _last_cell(cells: list[str]) -> str | None:
    """None for a row of neither layout."""
    width = 6 if len(cells) >= 6 and all(map(_LSMDC_TIME.fullmatch, cells[1:5])) else 2
    return cells[width - 1] if len(cells) >= width and not any(cells[width:]) else None


def _is_unknown_header(texts: list[str | None]) -> bool:
    """One word above a column that is mostly of sentences."""
    return bool(re.fullmatch(r"\w+", texts[0] or "")) and 2 * sum(" " in (text or "") for text in texts) >= len(texts)


def _filled_rows(lines: list[str], first_line: int, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    rows = ((line, [tidy(cell) for cell in row]) for line, row in _rows(lines, first_line, separator, path))
    return [(line, cells) for line, cells in rows if any(cells[1:]) or (any(cells) and not cells[0].startswith("# "))]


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
