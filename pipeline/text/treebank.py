"""A treebank as our normaliser would leave it, and bracket F1 against it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.trees import Tree, read_tree

_BRACKET_TAGS = {"-LRB-", "-RRB-", "-NONE-"}


def read_treebank(path: Path) -> list[Tree]:
    """One bracketed tree a line, lower-cased and without punctuation or the phrases that it leaves empty."""
    trees: list[Tree] = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        try:
            trees += _normalised(read_tree(line)) if line.strip() else []
        except ValueError as error:
            raise MimicapError(f"{path}, line {number}: {error}. Give one bracketed tree a line.") from error
    return trees


def _normalised(tree: Tree) -> list[Tree]:
    if tree.word:
        return [] if tree.label in _BRACKET_TAGS else [Tree(tree.label, word=word) for word in words(tree.word)]
    children = tuple(kept for child in tree.children for kept in _normalised(child))
    return [Tree(tree.label, children)] if children else []


def bracket_f1(pairs: Iterable[tuple[Tree, Tree]]) -> float:
    """Labelled bracket F1, 0-100, over (gold, predicted) pairs. As in evalb, the root and tags do not count."""
    matched = total = 0
    for pair in pairs:
        gold, predicted = (Counter(_brackets(tree.children, 0)) for tree in pair)
        matched += (gold & predicted).total()
        total += gold.total() + predicted.total()
    return 200 * matched / max(total, 1)


def _brackets(trees: Iterable[Tree], start: int) -> Iterable[tuple[str, int, int]]:
    for tree in trees:
        end = start + sum(1 for _ in tree.leaves())
        if tree.children:
            yield tree.label, start, end
            yield from _brackets(tree.children, start)
        start = end
