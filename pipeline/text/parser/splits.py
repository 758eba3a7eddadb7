"""Which lines of MASC and GUM are kept from training. Each stretch is a run of whole documents."""

from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.text.parser.style import read_restyled
from mimicap.pipeline.text.treebank import sentence_of
from mimicap.pipeline.text.trees import Tree

# First and last line numbers, by treebank.
Stretches = dict[str, list[tuple[int, int]]]
# Lines on each side of a stretch that are not trained on either.
GAP = 3
SCORED_WORDS = range(5, 31)


class Splits(NamedTuple):
    train: list[Tree]
    validation: list[Tree]
    test: list[Tree]


def split_treebanks(treebanks: dict[str, Path], validation: Stretches, test: Stretches) -> Splits:
    """Only sentences of 5 to 30 words are scored, and none of them is trained on, even from another document."""
    splits = Splits([], [], [])
    for name, path in treebanks.items():
        for line, tree in read_restyled(path).items():
            if _within(line, test[name]):
                splits.test.append(tree)
            elif _within(line, validation[name]):
                splits.validation.append(tree)
            elif not _within(line, test[name] + validation[name], GAP):
                splits.train.append(tree)
    validation_trees, test_trees = _scored(splits.validation), _scored(splits.test)
    held_out = {tuple(sentence_of(tree)) for tree in validation_trees + test_trees}
    train = [tree for tree in splits.train if tuple(sentence_of(tree)) not in held_out]
    return Splits(train, validation_trees, test_trees)


def _within(line: int, stretches: list[tuple[int, int]], margin: int = 0) -> bool:
    return any(first - margin <= line <= last + margin for first, last in stretches)


def _scored(trees: list[Tree]) -> list[Tree]:
    return [tree for tree in trees if len(sentence_of(tree)) in SCORED_WORDS]
