"""A treebank as our normaliser would leave it, and bracket F1 against it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.trees import Tree, read_tree

_BRACKET_TAGS = {"-LRB-", "-RRB-", "-NONE-"}


def read_treebank(path: Path) -> list[Tree]:
    """One bracketed tree a line, lower-cased and without punctuation or the phrases that it leaves empty."""
    return [kept for _, tree in numbered_trees(path) for kept in normalise_tree(tree)]


def numbered_trees(path: Path) -> Iterator[tuple[int, Tree]]:
    """Each line's number and its tree, as written."""
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        try:
            if line.strip():
                yield number, read_tree(line)
        except ValueError as error:
            raise MimicapError(f"{path}, line {number}: {error}. Give one bracketed tree a line.") from error


def normalise_tree(tree: Tree) -> list[Tree]:
    """What is left of `tree`: nothing, one tree, or a leaf for each word that a token splits into."""
    if tree.word:
        return [] if tree.label in _BRACKET_TAGS else [Tree(tree.label, word=word) for word in words(tree.word)]
    children = tuple(kept for child in tree.children for kept in normalise_tree(child))
    return [Tree(tree.label, children)] if children else []


def sentence_of(tree: Tree) -> list[str]:
    return [str(leaf.word) for leaf in tree.leaves()]


def tag_accuracy(pairs: Iterable[tuple[Tree, Tree]]) -> float:
    """The share of gold words with the right tag, 0-100, over (gold, predicted) pairs."""
    right = total = 0
    for gold, predicted in pairs:
        right += sum(a == b for a, b in zip(gold.leaves(), predicted.leaves(), strict=False))
        total += len(sentence_of(gold))
    return 100 * right / max(total, 1)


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
