"""Word vectors for COS: just the needed words, from a GloVe file or a BERT-style model's word table."""

import logging
import math
import zipfile
import zlib
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.core.readers.records import HEADER_WITHIN
from mimicap.pipeline.core.readers.text import read_lines

log = logging.getLogger(__name__)
Vectors = dict[str, np.ndarray]


def select(source: Path, texts: list[Path], vectors: Path) -> None:
    """Keep the vectors of the words in the `text` columns of `texts`, so that `source` is read only once."""
    columns = (pq.read_table(path, columns=["text"])["text"].drop_null().unique() for path in texts)
    words = {word for column in columns for text in column.to_pylist() for word in text.split()}
    name, found = read_vectors(source, words)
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


class _Layout(NamedTuple):
    separator: str
    width: int

    def word(self, line: str) -> str:
        word = line.partition(self.separator)[0]
        return word if self.separator == " " else word.strip('" ')

    def cells(self, line: str) -> list[str]:
        """What follows the word."""
        return [cell for cell in line.partition(self.separator)[2].split(self.separator) if cell.strip()]


def _from_text(path: Path, words: Set[str]) -> Vectors:
    """A word and its numbers on each line. Only wanted lines are parsed: GloVe 840B has 2.2 million."""
    found: Vectors = {}
    layout, last = None, (0, "")
    for number, line in enumerate(progress(read_lines(path), "word vectors"), 1):
        if not (line := line.replace("\t", " ").strip(" ")).strip(",; "):
            continue
        if not (layout := layout or _layout_of(line)):
            if number > HEADER_WITHIN:
                break
            continue
        last = number, line
        word = layout.word(line)
        if word in words and word not in found and (vector := _vector(path, *last, layout)) is not None:
            found[word] = vector
    if not layout:
        raise MimicapError(f"{path}: not word vectors. Each line should be a word and then its numbers.")
    _vector(path, *last, layout)  # a download that was cut short would otherwise just seem to lack words
    return found


def _layout_of(line: str) -> _Layout | None:
    """None for a title, word2vec's line of two counts, or a header that numbers its columns."""
    for separator in " ;,":
        values = _numbers(_Layout(separator, 0).cells(line))
        if values and len(values) > 1 and not (values[0] in (0, 1) and _counts_up(values)):
            return _Layout(separator, len(values))
    return None


def _counts_up(values: list[float]) -> bool:
    return len(values) > 2 and bool((np.diff(values) == 1).all())


def _vector(path: Path, number: int, line: str, layout: _Layout) -> np.ndarray | None:
    """None where the line's token goes on after a space, as GloVe's `at name@domain.com` does."""
    cells = layout.cells(line)
    values = _numbers(cells[-layout.width :])
    if len(cells) > layout.width and values and not _numbers(cells[: -layout.width]):
        return None
    if not values or len(cells) != layout.width:
        raise MimicapError(
            f"{path}, line {number}: expected a word and {layout.width} numbers, as on the first line, but "
            f"found {line[:40]!r}. Correct it, or fetch the file again if it was cut short."
        )
    return np.array(values, np.float32)


def _numbers(cells: list[str]) -> list[float] | None:
    try:
        values = [float(cell.strip('" ').replace(",", ".")) for cell in cells]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None
