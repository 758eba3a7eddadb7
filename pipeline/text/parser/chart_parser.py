"""Constituency trees for normalised sentences, from a chart model such as `general`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from mimicap.model.parser.chart import ChartConfig, ChartModel, cky
from mimicap.model.parser.quantise import dequantise, quantise
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_TREE_DEPTH
from mimicap.pipeline.text.parser.base import TOO_DEEP, Parse, Parser
from mimicap.pipeline.text.parser.folder import CHART_CONFIG, CHART_VOCABULARY, CHART_WEIGHTS, parser_name
from mimicap.pipeline.text.parser.pieces import Pieces
from mimicap.pipeline.text.trees import Tree

FORMAT = 1
BATCH_WORDS = 1000


class ChartParser(Parser):
    """The model in a folder that `save_chart_model` wrote. It computes in float32."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        try:
            config = json.loads((folder / CHART_CONFIG).read_text(encoding="utf-8"))
            if (found := config.pop("format")) != FORMAT:
                raise MimicapError(f"{folder}: its format is {found}, and this mimicap reads {FORMAT}. Update mimicap.")
            self.pieces = Pieces((folder / CHART_VOCABULARY).read_text(encoding="utf-8").splitlines())
            self.model = ChartModel(ChartConfig(**config))
            self.model.load_state_dict(dequantise(load_file(folder / CHART_WEIGHTS)))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            cause = str(error).partition("\n")[0]
            raise MimicapError(f"{folder}: the parser in it is damaged ({cause}). Copy or train it again.") from error
        self.model.to(device)
        self.name = parser_name(folder)

    def _parse_chunk(self, texts: Sequence[str]) -> list[Parse]:
        trees = predict_trees(self.model, self.pieces, [text.split() for text in texts])
        return [
            Parse(text, str(tree)) if _depth(tree) <= MAX_TREE_DEPTH else Parse(text, None, TOO_DEEP)
            for text, tree in zip(texts, trees, strict=True)
        ]


def save_chart_model(model: ChartModel, pieces: Pieces, folder: Path) -> None:
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / CHART_CONFIG).write_text(json.dumps({"format": FORMAT, **asdict(model.config)}, indent=2) + "\n")
        (draft / CHART_VOCABULARY).write_text("\n".join(pieces.vocabulary) + "\n", encoding="utf-8")
        (draft / CHART_WEIGHTS).write_bytes(save(quantise(model.state_dict())))


@torch.inference_mode()
def predict_trees(model: ChartModel, pieces: Pieces, sentences: Sequence[Sequence[str]]) -> list[Tree]:
    model.eval()
    device = model.bert.pieces.device
    trees = {}
    for batch in pieces.batches(sentences, BATCH_WORDS):
        inputs = pieces.encode([sentences[index] for index in batch])
        label_logits, tag_logits = model(*(tensor.to(device) for tensor in inputs))
        labels, splits = cky(label_logits.cpu(), words=tag_logits.shape[1])
        for row, index in enumerate(batch):
            tags = [model.config.tags[tag] for tag in tag_logits[row].argmax(-1).tolist()]
            leaves = [Tree(tag, word=word) for tag, word in zip(tags, sentences[index], strict=True)]
            trees[index] = _read_chart(leaves, model.config.labels, labels[row].tolist(), splits[row].tolist())
    return [trees[index] for index in range(len(sentences))]


def _read_chart(leaves: list[Tree], names: list[str], labels: list[list[int]], splits: list[list[int]]) -> Tree:
    def trees_over(start: int, length: int) -> tuple[Tree, ...]:
        if length == 1:
            trees: tuple[Tree, ...] = (leaves[start],)
        else:
            left = splits[start][length]
            trees = trees_over(start, left) + trees_over(start + left, length - left)
        for label in reversed(names[labels[start][length]].split()):
            trees = (Tree(label, trees),)
        return trees

    return Tree("ROOT", trees_over(0, len(leaves)))


def _depth(tree: Tree) -> int:
    depth, level = 0, [tree]
    while level:
        depth += 1
        level = [child for node in level for child in node.children]
    return depth
