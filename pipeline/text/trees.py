"""Constituency trees: reading, writing, and the views of them that models and scores use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mimicap.pipeline.core.limits import MAX_TREE_DEPTH

_PIECE = re.compile(r"[()]|[^\s()]+")


class Tree(NamedTuple):
    """A phrase with `children`, or a tag over one `word`."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str | None = None

    def __str__(self) -> str:
        inside = [self.word] if self.word else list(map(str, self.children))
        return f"({' '.join([self.label, *inside])})"

    def leaves(self) -> Iterator["Tree"]:
        """The tags, left to right."""
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


def read_tree(bracketed: str) -> Tree:
    """Read `(ROOT (NP (DT a) (NN dog)))`. Raises ValueError unless it is exactly one tree."""
    labels: list[str] = []
    held: list[list[Tree]] = [[]]
    word = None
    pieces = iter(_PIECE.findall(bracketed))
    for piece in pieces:
        if piece == "(":
            labels.append(next(pieces, ")"))
            held.append([])
            if labels[-1] in "()" or word:
                raise ValueError("a bracket has no label, or follows a word")
            if len(labels) > MAX_TREE_DEPTH:
                raise ValueError(f"the tree is more than {MAX_TREE_DEPTH} levels deep")
        elif piece == ")" and labels:
            children = tuple(held.pop())
            held[-1].append(Tree(labels.pop(), children, word))
            word = None
        elif labels and not word and not held[-1]:
            word = piece
        else:
            raise ValueError(f"unexpected `{piece}`")
    if labels or len(held[0]) != 1:
        raise ValueError("the brackets do not make one tree")
    return held[0][0]


def syntax_tokens(bracketed: str) -> list[str]:
    """The tree without its words, as SMCG reads it: `(`, the label and `)` for each node."""
    return _PIECE.findall(re.sub(r" [^\s()]+\)", ")", bracketed))


def tags_of(bracketed: str) -> list[str]:
    return re.findall(r"\(([^\s()]+) [^\s()]+\)", bracketed)
