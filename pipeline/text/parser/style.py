"""Bring trees of the revised Penn style (MASC, GUM) into the style of the captions' trees and our normaliser."""

from collections.abc import Iterator
from pathlib import Path

from mimicap.pipeline.text.treebank import normalise_tree, numbered_trees
from mimicap.pipeline.text.trees import Tree

# The older style leaves the inside of a noun phrase flat.
FLATTENED = {"NML", "NX", "NAC"}
SQUARE_BRACKETS = {"-LSB-", "-RSB-"}
NOUNS = {"NN", "NNS", "NNP", "NNPS"}
WH_PRONOUNS = {"WDT", "WP", "WP$"}


def read_restyled(path: Path) -> dict[int, Tree]:
    """The trees that hold a word, by line number."""
    return {number: kept for number, tree in numbered_trees(path) for kept in restyle(tree)}


def restyle(tree: Tree) -> list[Tree]:
    """The normalised tree in our style, or nothing if it holds no word."""
    joined = _with_leaves(tree, iter(_join_hyphenated(list(tree.leaves()))))
    return [styled for whole in joined for normal in normalise_tree(whole) for styled in _restyled(normal, "")]


def _join_hyphenated(leaves: list[Tree]) -> list[Tree | None]:
    """`three - week` becomes one word in the place of its last part. None marks a leaf to remove."""
    kept: list[Tree | None] = [None if leaf.label in SQUARE_BRACKETS else leaf for leaf in leaves]
    for at in range(1, len(leaves) - 1):
        before, hyphen, after = kept[at - 1], leaves[at], leaves[at + 1]
        if not before or (hyphen.label, hyphen.word) != ("HYPH", "-"):
            continue
        if str(before.word)[-1].isalnum() and str(after.word)[0].isalnum():
            modifies_noun = at + 2 < len(leaves) and leaves[at + 2].label in NOUNS
            tag = _compound_tag(before.label, after.label, modifies_noun)
            kept[at - 1 : at + 2] = None, None, Tree(tag, word=f"{before.word}-{after.word}")
    return kept


def _compound_tag(first: str, last: str, modifies_noun: bool) -> str:
    if last in ("NNP", "NNPS", "CD"):
        return last
    if modifies_noun:
        return "JJ"
    if last in NOUNS or last in ("VB", "VBD", "VBP", "VBZ", "RB"):
        return last
    return "NN" if first == "NN" and last == "RP" else "JJ"


def _with_leaves(tree: Tree, leaves: Iterator[Tree | None]) -> list[Tree]:
    if not tree.children:
        leaf = next(leaves)
        return [leaf] if leaf else []
    children = tuple(kept for child in tree.children for kept in _with_leaves(child, leaves))
    return [Tree(tree.label, children)] if children else []


def _restyled(tree: Tree, parent: str) -> list[Tree]:
    if tree.word:
        return [Tree("TO", word="to") if tree.word == "to" else tree]
    children = [kept for child in tree.children for kept in _restyled(child, tree.label)]
    one_word = len(children) == 1 and children[0].word
    if tree.label in FLATTENED or (one_word and tree.label in ("ADJP", "QP") and _is_modifier(tree, parent)):
        return children
    if tree.label in ("SBAR", "SBARQ") and len(children) > 1:
        children[0] = _as_wh_phrase(children[0])
    if len(children) == 1 and children[0].label == tree.label:
        return children
    return [Tree(tree.label, tuple(children))]


def _is_modifier(phrase: Tree, parent: str) -> bool:
    """A phrase that has shrunk to a number or a hyphenated word needs no bracket inside a noun phrase."""
    inside_noun_phrase = parent == "NP" or parent in FLATTENED
    return inside_noun_phrase and (phrase.label == "QP" or "-" in str(next(phrase.leaves()).word))


def _as_wh_phrase(phrase: Tree) -> Tree:
    """GUM calls most relative and question pronouns NP."""
    if phrase.label == "NP" and phrase.children[0].label in WH_PRONOUNS:
        return Tree("WHNP", phrase.children)
    return phrase
