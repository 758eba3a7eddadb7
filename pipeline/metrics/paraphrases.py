"""The part of METEOR's paraphrase table that some sentences can use. The jar is slow to load the whole."""

import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLOCK_BYTES = 1 << 22
LONGEST_WORD = 64  # none in the table is longer


def write_usable(table: Path, sentences: Iterable[str], target: Path) -> None:
    """Copy the table in order, less each pair that has a plain word which none of the sentences can have."""
    known = pa.array(possible_words(sentences), pa.string())
    with gzip.open(target, "wb", compresslevel=0) as out:
        for lines in _blocks(table):
            starts = np.arange(0, len(lines), 3)  # an entry is three lines: a probability, a phrase and its paraphrase
            for line in 1, 2:
                starts = starts[_are_possible(lines.take(starts + line), known)]
            kept = lines.take((starts[:, None] + np.arange(3)).ravel())
            out.write("".join(f"{line}\n" for line in kept.to_pylist()).encode())


def possible_words(sentences: Iterable[str]) -> set[str]:
    """The jar splits and joins at punctuation (`u.s.` is `us`), so such a word may give any run of its letters."""
    found = set()
    for word in {word for sentence in sentences for word in sentence.lower().split()}:
        letters = re.sub("[^a-z]", "", word)
        if letters == word:
            found.add(word)
        else:
            found.update(letters[at : at + size + 1] for at in range(len(letters)) for size in range(LONGEST_WORD))
    return found


def _blocks(table: Path) -> Iterator[pa.Array]:
    """Its lines, a whole number of entries at a time."""
    rest = b""
    with gzip.open(table) as stream:
        while block := stream.read(BLOCK_BYTES):
            text = pa.array([rest + block], pa.binary())
            lines = pc.split_pattern(text, b"\n").flatten()
            whole = (len(lines) - 1) // 3 * 3
            rest = b"\n".join(lines[whole:].to_pylist())
            yield lines[:whole].view(pa.string())


def _are_possible(phrases: pa.Array, known: pa.Array) -> np.ndarray:
    split = pc.split_pattern(phrases, " ")
    words = split.flatten()
    absent = pc.and_not(pc.ascii_is_alpha(words), pc.is_in(words, known))
    possible = np.ones(len(phrases), bool)
    possible[pc.list_parent_indices(split).filter(absent).to_numpy()] = False
    return possible
