"""Constituency trees for normalised sentences, from stanza."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import stanza
import torch

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_TREE_DEPTH, MAX_WORDS
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.text.parser.folder import BUNDLED, PROCESSORS, parser_name
from mimicap.pipeline.text.trees import Tree

log = logging.getLogger(__name__)
CHUNK = 2000
BATCH = 500


class Parse(NamedTuple):
    """`tree` is bracketed, and its leaves are the words of `text`. Where there is none, `reason` says why."""

    text: str
    tree: str | None
    reason: str | None = None


class Parser:
    """The models in `folder`, or the bundled ones. It never goes online."""

    def __init__(self, folder: Path | None = None, device: str = "cpu") -> None:
        folder = folder or BUNDLED
        if not (folder / "resources.json").is_file():
            raise MimicapError(
                f"{folder}: there is no resources.json in it, so it is not a folder of stanza models. "
                "Give the folder that `stanza.download` filled."
            )
        self.name = parser_name(folder)
        self.pipeline = stanza.Pipeline(
            "en",
            dir=str(folder),
            processors=PROCESSORS,
            tokenize_pretokenized=True,
            pos_batch_size=BATCH,
            constituency_batch_size=BATCH,
            download_method=None,
            device=device,
            logging_level="ERROR",
        )

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """A result for each normalised sentence, in order. A repeated sentence is parsed once."""
        found = {text: Parse(text, None, reason) for text in texts if (reason := _refusal(text))}
        # Sorted, so that batches hold sentences of one length and do not depend on the order given.
        todo = sorted(set(texts) - found.keys(), key=lambda text: (text.count(" "), text))
        chunks = (self._parse_chunk(todo[at : at + CHUNK]) for at in range(0, len(todo), CHUNK))
        for parse in progress(chain.from_iterable(chunks), "sentences parsed", len(todo)):
            found[parse.text] = parse
        return [found[text] for text in texts]

    def _parse_chunk(self, texts: Sequence[str]) -> list[Parse]:
        """One sentence can fail stanza's whole batch, so a failed batch is halved until that one is alone."""
        try:
            return [Parse(*pair) for pair in zip(texts, self._trees(texts), strict=True)]
        except (RuntimeError, ValueError, IndexError, AssertionError) as error:
            if len(texts) == 1:
                return [Parse(texts[0], None, f"the parser failed on it: {error}")]
        half = len(texts) // 2
        return self._parse_chunk(texts[:half]) + self._parse_chunk(texts[half:])

    def _trees(self, texts: Sequence[str]) -> list[str]:
        sentences = [text.split() for text in texts]
        with torch.inference_mode(), _no_garbage_collection():
            trees = [_convert(sentence.constituency) for sentence in self.pipeline(sentences).sentences]
        if [[leaf.word for leaf in tree.leaves()] for tree in trees] != sentences:
            raise ValueError("the tree's leaves are not the sentence's words")
        return list(map(str, trees))


def _refusal(text: str) -> str | None:
    if not text:
        return "it has no words"
    if (count := text.count(" ") + 1) > MAX_WORDS:
        return f"it has {count} words, and the limit is {MAX_WORDS}"
    return None


def _convert(node: Any, depth: int = 1) -> Tree:
    if depth > MAX_TREE_DEPTH:
        raise ValueError(f"its tree is more than {MAX_TREE_DEPTH} levels deep")
    if node.is_preterminal():
        return Tree(node.label, word=node.children[0].label)
    return Tree(node.label, tuple([_convert(child, depth + 1) for child in node.children]))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """stanza makes millions of small objects, and the collector would scan them again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
