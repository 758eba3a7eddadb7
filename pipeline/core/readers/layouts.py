"""Find the rows in a JSON value: a list, a mapping by id, or columns, bare or under a key such as `results`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.fields import Fields
from mimicap.pipeline.core.readers.json_file import Number

# In order: COCO has both `annotations` and `images`, and Karpathy's files have only `images`.
WRAPPERS = ("predictions", "results", "annotations", "database", "images", "videos", "clips", "data", "items", "rows")


class Entry(NamedTuple):
    """A row as it was written. `id` is the key that it stood under, in a mapping by id."""

    where: str
    row: Any
    id: str | None = None


def entries(value: Any, source: str, fields: Fields, where: str = "") -> Iterator[Entry]:
    """`where` is the value's place, should it be one row itself."""
    if isinstance(value, list):
        return listed(value, source)
    if not isinstance(value, Mapping):
        return iter([Entry(where or source, value)])
    found = fields.among(list(value))
    is_row = _is_row(value, found, fields)
    for key in WRAPPERS:
        if _wraps_rows(key, inside := value.get(key), fields, is_row):
            if isinstance(inside, list):
                return listed(inside, source, "prediction" if key == "predictions" else "item")
            return entries(inside, source, fields)
    if is_row:
        return iter([Entry(where or source, value)])
    if fields.required.keys() <= found.keys():
        return _transposed(value, source)
    # pandas numbers its rows, and those numbers must not pass for ids.
    are_numbered = list(value) == list(map(str, range(len(value))))
    if are_numbered and all(
        isinstance(row, Mapping) and fields.id in fields.among(list(row)) for row in value.values()
    ):
        return listed(value.values(), source)
    return by_id(value, source, fields)


def listed(rows: Iterable[Any], source: str, noun: str = "item") -> Iterator[Entry]:
    return (Entry(f"{source}, {noun} {number}", row) for number, row in enumerate(rows, 1))


def by_id(rows: Mapping[Any, Any], source: str, fields: Fields) -> Iterator[Entry]:
    """Each id has a text or an object, or a list of either."""
    for name, value in rows.items():
        where = f"{source}, id {str(name)[:60]!r}"
        for row in value if isinstance(value, list | tuple) else [value]:
            if isinstance(row, Number) or not isinstance(row, Mapping | str | None):
                raise MimicapError(f"{where}: a {fields.text} is not text. Give each as one string.")
            yield Entry(where, row if isinstance(row, Mapping) else {fields.aliases[fields.text][0]: row}, str(name))


def _is_row(value: Mapping[str, Any], found: dict[str, str], fields: Fields) -> bool:
    """A key such as `video` is not enough: in a mapping by id, a video may be called that."""
    if fields.required.keys() <= found.keys():
        return any(_is_cell(value[found[name]]) for name in fields.required)
    has_parts = any(isinstance(part, list) and part and isinstance(part[0], Mapping) for part in value.values())
    return has_parts and fields.id in found and _is_cell(value[found[fields.id]])


def _is_cell(value: Any) -> bool:
    return not isinstance(value, list | Mapping)


def _wraps_rows(key: str, inside: Any, fields: Fields, in_a_row: bool) -> bool:
    first = inside[0] if isinstance(inside, list) and inside else None
    if in_a_row:  # a list holds that row's own parts, unless they name ids too: `id` may only number them
        return isinstance(first, Mapping) and fields.among(list(first)).get(fields.id, "id") != "id"
    # A video may be called `data` too, and have a list of captions.
    return not _is_cell(inside) and (key == "predictions" or not isinstance(first, str))


def _transposed(columns: Mapping[str, Any], source: str) -> Iterator[Entry]:
    """Columns as lists, or as pandas writes them, by row number."""
    rows: dict[Any, dict[str, Any]] = {}
    filled = {name: column for name, column in columns.items() if not _is_cell(column)}
    if len(set(map(len, filled.values()))) > 1:
        raise MimicapError(f"{source}: its columns are lists of different lengths. Write an object for each row.")
    for name, column in filled.items():
        for number, cell in column.items() if isinstance(column, Mapping) else enumerate(column):
            rows.setdefault(number, {})[name] = cell
    return listed(rows.values(), source)
