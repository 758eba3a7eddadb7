"""Filter a corpus of sentences, and draw each clip's exemplars from what is left."""

import hashlib
import itertools
import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow.dataset

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.core.readers.text import MAX_SENTENCE_CHARACTERS
from mimicap.pipeline.datasets.corpus import sentences
from mimicap.pipeline.text.normalise import words

log = logging.getLogger(__name__)
OUTCOMES = ("kept", "too short", "too long", "repeated")
BATCH = 50_000


def filter_corpus(sources: list[Path], corpus: Path, filters: Path, min_words: int, max_words: int) -> None:
    """Stage: keep the first of each normalised sentence of a fit length. Blank lines are not counted."""
    counts: Counter[str] = Counter()
    about = {"min_words": min_words, "max_words": max_words}
    lines = progress(itertools.chain.from_iterable(map(sentences, sources)), "corpus lines")
    fit, seen = _of_fit_length(lines, min_words, max_words, counts), _Seen()
    with tables.CORPUS.writer(corpus, about) as append:
        while batch := list(itertools.islice(fit, BATCH)):
            new = seen.add(batch)
            counts.update(kept=len(new), repeated=len(batch) - len(new))
            append({"text": new})
        tally = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in OUTCOMES)
        if not counts["kept"]:
            raise MimicapError(
                f"{', '.join(map(str, sources))}: no sentence has {min_words} to {max_words} words "
                f"({tally}). Put one sentence on each line, or widen `min_words` and `max_words`."
            )
    tables.FILTERS.write(filters, [{"outcome": name, "sentences": counts[name]} for name in OUTCOMES], about)
    log.info(f"{counts.total():,} sentences: {tally}")


def draw(corpus: Path, clips: Path, exemplars: Path, per_clip: int, seed: int) -> None:
    """Stage: `per_clip` different sentences for each val and test clip, whichever other clips there are."""
    with tables.CORPUS.open(corpus) as file:
        size = file.metadata.num_rows
    if size < per_clip:
        raise MimicapError(
            f"{corpus}: each clip needs {per_clip} exemplars, and the filters left only {size}. "
            "Give a larger corpus, or lower `per_clip`."
        )
    rows = [
        {"clip_id": clip["clip_id"], "number": number, "position": position}
        for clip in tables.CLIPS.read(clips, ["clip_id", "split"]).to_pylist()
        if clip["split"] != "train"
        for number, position in enumerate(random.Random(f"{seed}/{clip['clip_id']}").sample(range(size), per_clip))
    ]
    scanner = pyarrow.dataset.dataset(corpus).scanner(batch_readahead=0)  # or it would hold most of the corpus
    texts = scanner.take([row["position"] for row in rows])["text"].to_pylist()
    drawn = [row | {"text": text} for row, text in zip(rows, texts, strict=True)]
    tables.EXEMPLARS.write(exemplars, drawn, {"per_clip": per_clip, "seed": seed})
    log.info(f"{per_clip} exemplars for each of {len(rows) // per_clip:,} clips, {len(set(texts)):,} of them distinct")


def _of_fit_length(lines: Iterable[str], least: int, most: int, dropped: Counter[str]) -> Iterator[str]:
    for line in filter(str.strip, lines):
        if len(line) > MAX_SENTENCE_CHARACTERS or len(tokens := words(line)) > most:
            dropped["too long"] += 1
        elif len(tokens) < max(least, 1):
            dropped["too short"] += 1
        else:
            yield " ".join(tokens)


class _Seen:
    """Sentences as sorted 64-bit digests: 8 bytes each, so millions of them stay small."""

    def __init__(self) -> None:
        self._digests = np.empty(0, np.uint64)

    def add(self, texts: list[str]) -> list[str]:
        """Remember `texts`, and return the new ones in their order."""
        packed = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
        digests, firsts = np.unique(np.frombuffer(packed, np.uint64), return_index=True)
        places = np.searchsorted(self._digests, digests)
        is_new = places == np.searchsorted(self._digests, digests, side="right")
        self._digests = np.insert(self._digests, places[is_new], digests[is_new])
        return [texts[first] for first in np.sort(firsts[is_new])]
