"""What one cell may hold: text, a list or an object written out as text, or a pair of times."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

from mimicap.pipeline.core.errors import MimicapError

_DATA = re.compile(
    r"""\[\s*\]|\{\s*['"].*\}
    | \[\s*(u?['"]|[\[{]).*(['"\]}]|\.\.\.|None|null|nan),?\s*\]  # so `[music]` and `["Yesterday" plays]` stay text
    | \[\s*(\{\s*['"]|['"].*['"],\s*['"]).*  # a list that was cut short
    """,
    re.DOTALL | re.VERBOSE,
)
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NUMPY_SCALAR = re.compile(rf"(?<=[\[( ])np\.(?:str_|float\d+|int\d+)\(({_STRING}|[\d.]+)\)")
_TUPLE = re.compile(r"""\(['"].*['"],( ['"].*['"])?\)""", re.DOTALL)
_ITEM_AND_GAP = re.compile(rf"""({_STRING}|[\]}}])(\s+(?=['"\[{{]))?""")
_TIME = r"""['"]?(\d[\d:.]*(?:e[-+]?\d+)?)['"]?"""
_BRACKETED_PAIR = re.compile(rf"[\[(]\s*{_TIME}[\s,;]+{_TIME}\s*[\])]")
_RANGE = re.compile(r"(\d[\d:.,]*)\s*s?\s*(?:-->|-|\u2013|to)\s*(\d[\d:.,]*)\s*s?")
_WORDS_OF_A_SENTENCE = 3


def tidy(cell: str) -> str:
    """Word processors and web pages put in no-break spaces, which would make one id look like another."""
    return cell.replace("\xa0", " ").strip()


def unpacked(cell: Any, where: str) -> Any:
    """The list or object that JSON, Python or NumPy wrote into a cell. Anything else is returned as it is."""
    if not isinstance(cell, str) or not (text := tidy(cell)).startswith(("[", "{", "(")):
        return cell
    if not (_DATA.fullmatch(text := _NUMPY_SCALAR.sub(r"\1", text)) or _TUPLE.fullmatch(text)):
        return cell
    try:
        value = _parsed(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise MimicapError(
            f"{where}: {text[:60]!r} looks like a list or an object, but is neither JSON nor Python. "
            "Mend its quotes and brackets, or give each caption a row."
        ) from error
    if isinstance(value, Mapping):
        return value
    if len(value) >= _WORDS_OF_A_SENTENCE and all(isinstance(item, str) and " " not in item for item in value):
        raise MimicapError(
            f"{where}: {text[:60]!r} could be one sentence's words, or {len(value)} captions. "
            "Join the words with spaces, or give each caption a row."
        )
    return sorted(value, key=str) if isinstance(value, set) else list(value)


def time_pairs(cell: Any) -> list[tuple[Any, Any]]:
    """The start and end in `[0, 5]` or `0:05-0:12`, or in each of a list of such pairs. Other values have none."""
    if isinstance(cell, str):
        cell = _NUMPY_SCALAR.sub(r"\1", cell)
    if pair := _pair(cell):
        return [pair]
    if isinstance(cell, str) and cell.startswith("[") and not _BRACKETED_PAIR.sub("", cell).strip("[], \n"):
        return _BRACKETED_PAIR.findall(cell)
    pairs = [_pair(item) for item in cell] if isinstance(cell, list | tuple) else []
    return [pair for pair in pairs if pair] if all(pairs) else []


def _pair(cell: Any) -> tuple[Any, Any] | None:
    if isinstance(cell, Mapping):
        return (cell["start"], cell["end"]) if cell.keys() >= {"start", "end"} else None
    if isinstance(cell, list | tuple):
        are_times = len(cell) == 2 and not any(isinstance(item, list | tuple | Mapping) or _pair(item) for item in cell)
        return (cell[0], cell[1]) if are_times else None
    found = isinstance(cell, str) and (_BRACKETED_PAIR.fullmatch(cell) or _RANGE.fullmatch(cell))
    return (found[1], found[2]) if found else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        # NumPy puts no commas between items, and Python would join such strings into one.
        with_commas = _ITEM_AND_GAP.sub(lambda item: item[1] + ("," if item[2] else ""), text)
        with warnings.catch_warnings(action="ignore"):  # about a backslash that escapes nothing
            return ast.literal_eval(with_commas)
