"""Tell a published dataset's file from its content."""

from pathlib import Path

from mimicap.pipeline.core.readers.json_file import json_values, looks_like_json
from mimicap.pipeline.core.readers.parquet_file import is_parquet
from mimicap.pipeline.core.readers.text import read_text
from mimicap.pipeline.datasets import msvd
from mimicap.pipeline.datasets.settings import Form


def published_form(path: Path) -> Form:
    """`table` for a file of any other layout."""
    return json_form(path) or ("msvd" if msvd.is_list(path) or msvd.is_table(path) else "table")


def json_form(path: Path) -> Form | None:
    """None for a file of lines or of CSV."""
    if is_parquet(path):
        return "table"
    if not looks_like_json(text := read_text(path)):
        return None
    content = next(json_values(text, path))[1] if text.lstrip().startswith("{") else {}
    if isinstance(content.get("videos"), list) and isinstance(content.get("sentences"), list):
        return "msrvtt"
    first = next(iter(content.values()), None)
    is_activitynet = isinstance(first, dict) and first.keys() >= {"duration", "timestamps", "sentences"}
    return "activitynet" if is_activitynet else "table"
