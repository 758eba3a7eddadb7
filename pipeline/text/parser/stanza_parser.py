"""Constituency trees for normalised sentences, from stanza."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from mimicap.pipeline.core.devices import is_device_fault, is_out_of_memory
from mimicap.pipeline.core.limits import MAX_TREE_DEPTH
from mimicap.pipeline.text.parser.base import FAILED, TOO_DEEP, Parse, Parser
from mimicap.pipeline.text.parser.folder import PROCESSORS, parser_name
from mimicap.pipeline.text.trees import Tree

BATCH = 500


class StanzaParser(Parser):
    """The models of a folder in stanza's layout."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.name = parser_name(folder)
        with _no_garbage_collection(), _stanza_for_inference() as stanza:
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

    def _parse_chunk(self, texts: Sequence[str]) -> list[Parse]:
        """One sentence can fail stanza's whole batch, so a failed batch is halved until that one is alone.

        Halving also makes a batch fit in memory. Any other fault of the device is no sentence's, and is raised.
        """
        try:
            return [Parse(*pair) for pair in zip(texts, self._trees(texts), strict=True)]
        except (RuntimeError, ValueError, IndexError, AssertionError) as error:
            if is_device_fault(error) and (len(texts) == 1 or not is_out_of_memory(error)):
                raise
            if len(texts) == 1:
                return [Parse(texts[0], None, f"{FAILED}: {error}")]
        half = len(texts) // 2
        return self._parse_chunk(texts[:half]) + self._parse_chunk(texts[half:])

    def _trees(self, texts: Sequence[str]) -> list[str]:
        sentences = [text.split() for text in texts]
        with torch.inference_mode(), _no_garbage_collection():
            trees = [_convert(sentence.constituency) for sentence in self.pipeline(sentences).sentences]
        if [[leaf.word for leaf in tree.leaves()] for tree in trees] != sentences:
            raise ValueError("the tree's leaves are not the sentence's words")
        return list(map(str, trees))


def _convert(node: Any, depth: int = 1) -> Tree:
    if depth > MAX_TREE_DEPTH:
        raise ValueError(TOO_DEEP)
    if node.is_preterminal():
        return Tree(node.label, word=node.children[0].label)
    return Tree(node.label, tuple([_convert(child, depth + 1) for child in node.children]))


@contextmanager
def _stanza_for_inference() -> Iterator[Any]:
    """stanza, less two imports that only its training needs, and that are a third of a short job.

    It imports transformers if it can. And its tagger makes optimizers as it loads, which imports PyTorch's compiler.
    """
    hidden = "transformers" not in sys.modules
    if hidden:
        sys.modules["transformers"] = None  # type: ignore[assignment]
    try:
        import stanza
        from stanza.models.common import utils
    finally:
        if hidden:
            del sys.modules["transformers"]
    make_optimizers = utils.get_split_optimizer

    def only_for_bert(name: str, model: Any, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        """A tagger with a transformer of its own looks its optimizer up."""
        return make_optimizers(name, model, *arguments, **keywords) if getattr(model, "bert_model", None) else {}

    with patch.object(utils, "get_split_optimizer", only_for_bert):
        yield stanza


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
