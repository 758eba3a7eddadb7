"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import read_text

# JSON under a comment is still taken for JSON, so that the error is about the comment.
_JSON_START = re.compile(r"\s*((//|#|```).*\n\s*)*(\{|\[\s*[{\]])")
_VALUE_START = re.compile(r"[^\s,]")


class Number(str):
    """A JSON number, as it was written."""


def looks_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def read_json(path: Path) -> Any:
    """The file's value. JSON Lines give the list of theirs."""
    values = [value for _, value in json_values(read_text(path), path)]
    return values[0] if len(values) == 1 else values


def json_values(text: str, path: Path, **options: Any) -> Iterator[tuple[int, Any]]:
    """Each outermost value, and the line where it starts. `options` are `json.JSONDecoder`'s."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False, **options)
    line, start, end = 1, 0, 0
    try:
        while found := _VALUE_START.search(text, end):
            line += text.count("\n", start, found.start())
            start = found.start()
            value, end = decoder.raw_decode(text, start)
            yield line, value
    except json.JSONDecodeError as error:
        raise MimicapError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}: column {error.colno}). "
            "Correct it, or fetch the file again if it was cut short."
        ) from error
    except ValueError as error:
        raise MimicapError(f"{path}: {error}. Correct the file.") from error
    except RecursionError as error:
        raise MimicapError(f"{path}: its JSON is nested too deeply to read. Check the path.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left alone, `json` would silently keep only the last value of a repeated key."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated in one object")
    return mapping
