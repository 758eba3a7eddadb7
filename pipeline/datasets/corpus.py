"""The sentences of an exemplar corpus, from each of the forms that people have one in."""

import collections
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.core.readers.records import read_records
from mimicap.pipeline.core.readers.text import open_bytes, read_lines
from mimicap.pipeline.datasets.columns import CAPTION_COLUMNS
from mimicap.pipeline.datasets.references import read_references

# Above the limit for other files, since Python 2 spends several bytes of a pickle on marking each word.
MAX_PICKLE_BYTES = 1_500_000_000

_ADVICE = "Check the file, or give a text file with one sentence a line."
_SENTENCE_MARKS = ("<S>", "</S>")


def sentences(path: Path) -> Iterator[str]:
    """The suffix gives the form: Python 2's pickles are ASCII, and a sentence can start with anything."""
    match path.suffix.lower():
        case ".pkl" | ".pickle" | ".p":
            return _from_pickle(path)
        case ".json":
            return _from_json(path)
        case ".csv" | ".tsv" | ".jsonl" | ".parquet":
            return _from_table(path)
        case _:
            return read_lines(path)


def _from_table(path: Path) -> Iterator[str]:
    return (record.fields["sentence"] for record in read_records(path, {"sentence": ["exemplar", *CAPTION_COLUMNS]}))


def _from_json(path: Path) -> Iterator[str]:
    content = read_json(path)
    if isinstance(content, dict) and _is_crawl(content):
        yield from _from_crawl(content, path)
    elif isinstance(content, dict):
        yield from (caption for captions in read_references(path).values() for caption in captions)
    elif isinstance(content, list) and all(isinstance(item, str) for item in content):
        yield from content
    else:
        yield from _from_table(path)


def _is_crawl(content: dict[str, Any]) -> bool:
    """Annotations hold lists or objects too, but no list of objects with a `description`."""
    parts = [part for part in content.values() if isinstance(part, list | dict)]
    images = (image for part in parts if isinstance(part, list) for image in part)
    return not any(parts) or any(isinstance(image, dict) and "description" in image for image in images)


def _from_crawl(pages: dict[str, Any], path: Path) -> Iterator[str]:
    """The Shutterstock crawl. An image may have no description, or one of several lines."""
    for page, images in pages.items():
        for image in images if isinstance(images, list) else [images]:
            description = (image.get("description") or "") if isinstance(image, dict) else None
            if not isinstance(description, str):
                raise MimicapError(f"{path}, page {page}: not the Shutterstock crawl's form. {_ADVICE}")
            yield from description.splitlines()


def _from_pickle(path: Path) -> Iterator[str]:
    """The crawl's list of token lists, or the SMCG authors' dictionary, whose keys are the sentences."""
    content = _unpickle(path)
    refusal = MimicapError(f"{path}: the pickle holds neither sentences nor lists of words. {_ADVICE}")
    if not isinstance(content, list | tuple | dict):
        raise refusal
    for item in content:
        if isinstance(item, str):
            yield item
        elif isinstance(item, list | tuple) and all(isinstance(token, str) for token in item):
            yield " ".join(token for token in item if token not in _SENTENCE_MARKS)
        else:
            raise refusal


class _PlainData(pickle.Unpickler):
    """A pickle can name any function, and have it called. This allows only a few containers."""

    ALLOWED = (collections.OrderedDict, collections.defaultdict, dict, list)

    def find_class(self, module: str, name: str) -> type:
        for allowed in self.ALLOWED:
            if (module.replace("__builtin__", "builtins"), name) == (allowed.__module__, allowed.__name__):
                return allowed
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is loaded")


def _unpickle(path: Path) -> object:
    with open_bytes(path, MAX_PICKLE_BYTES) as stream:
        try:
            return _PlainData(stream, encoding="utf-8", errors="replace").load()
        except Exception as error:  # pickle documents no list of what a damaged file can raise
            raise MimicapError(f"{path}: not a usable pickle ({error}). {_ADVICE}") from error
