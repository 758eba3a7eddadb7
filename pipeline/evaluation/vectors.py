"""Word vectors for COS: just the needed words, from a GloVe file or a BERT-style model's word table."""

import logging
import zipfile
import zlib
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.core.readers.text import read_lines

log = logging.getLogger(__name__)
Vectors = dict[str, np.ndarray]


def select(source: Path, texts: list[Path], vectors: Path) -> None:
    """Keep the vectors of the words in the `text` columns of `texts`, so that `source` is read only once."""
    columns = (pq.read_table(path, columns=["text"])["text"].drop_null().unique() for path in texts)
    words = {word for column in columns for text in column.to_pylist() for word in text.split()}
    name, found = read_vectors(source, words) if words else (source.name, {})
    log.info(f"{name} has {len(found):,} of {len(words):,} words")
    kept = sorted(found)
    tables.VECTORS.write(vectors, {"word": kept, "vector": [found[word] for word in kept]}, {"source": name})


def read_selected(path: Path) -> tuple[str, Vectors]:
    """The source's name and the vectors, from a file that `select` wrote."""
    table = tables.VECTORS.read(path)
    matrix = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return tables.VECTORS.about(path)["source"], dict(zip(table["word"].to_pylist(), matrix, strict=True))


def read_vectors(source: Path, words: Set[str]) -> tuple[str, Vectors]:
    """A name for `source`, and its vectors for those of `words` that it has."""
    if source.is_dir():
        name, found = source.absolute().name, _from_model(source, words)
    else:
        with _unzipped(source) as file:
            name, found = Path(file.name).stem, _from_text(file, words)
    if not found:
        raise MimicapError(
            f"{source}: it has a vector for none of the captions' {len(words):,} words. "
            "Give English word vectors that have lower-case words."
        )
    return name, found


def _from_model(folder: Path, words: Set[str]) -> Vectors:
    vocabulary, weights = list(read_lines(folder / "vocab.txt")), folder / "model.safetensors"
    try:
        with safe_open(weights, "numpy") as file:
            keys = [key for key in file.offset_keys() if key.endswith("word_embeddings.weight")]
            table = file.get_tensor(keys[0]) if keys else np.zeros(0)
    except (OSError, SafetensorError, TypeError) as error:
        raise MimicapError(f"{weights}: it cannot be read ({error}). Fetch it again.") from error
    if len(table) < len(vocabulary):
        raise MimicapError(
            f"{weights}: it has no `word_embeddings.weight` with a row for each line of vocab.txt. "
            "Give the two files of one BERT-style model, or a GloVe file."
        )
    return {word: table[row].astype(np.float32) for row, word in enumerate(vocabulary) if word in words}


@contextmanager
def _unzipped(path: Path) -> Iterator[Path]:
    """The one file in a zip archive, which is streamed and never unpacked; or else `path` itself."""
    if path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        yield path
        return
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
            if len(names) != 1:
                raise MimicapError(
                    f"{path}: it holds {len(names)} files ({', '.join(names[:5])}). Unpack it and name one."
                )
            yield cast(Path, zipfile.Path(archive, names[0]))  # `read_lines` only opens it
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise MimicapError(f"{path}: not a readable zip archive ({error}). Fetch it again.") from error


def _from_text(path: Path, words: Set[str]) -> Vectors:
    """A word and its numbers on each line. Only wanted lines are parsed: GloVe 840B has 2.2 million."""
    found: Vectors = {}
    width, last = 0, (0, "")
    for number, line in enumerate(progress(read_lines(path), "word vectors"), 1):
        if not line.strip():
            continue
        last = number, line
        if not width:
            first = line.split()
            if len(first) == 2 and all(map(str.isdecimal, first)):  # word2vec's counts of words and of numbers
                width = int(first[1])
                continue
            width = len(first) - 1
            if width < 2 or _numbers(first[1:]) is None:
                raise MimicapError(f"{path}, line {number}: not word vectors. Give lines of a word and its numbers.")
        word = line.partition(" ")[0].partition("\t")[0]
        if word in words and word not in found and (vector := _vector(path, number, line, width)) is not None:
            found[word] = vector
    _vector(path, *last, width)  # a download that was cut short would otherwise just seem to lack words
    return found


def _vector(path: Path, number: int, line: str, width: int) -> np.ndarray | None:
    """None where the line's token goes on after a space, as GloVe's `at name@domain.com` does."""
    cells = line.replace("\t", " ").partition(" ")[2].split()
    rest_of_token, vector = cells[:-width], _numbers(cells[-width:])
    if vector is None or len(vector) < width or (rest_of_token and _numbers(rest_of_token) is not None):
        raise MimicapError(
            f"{path}, line {number}: expected a word and {width} numbers, as on the first line, but "
            f"found {line[:40]!r}. Correct it, or fetch the file again if it was cut short."
        )
    return None if rest_of_token else vector


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        values = np.array(cells, np.float32)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
