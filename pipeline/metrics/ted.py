"""Tree edit distance (Zhang and Shasha 1989) between parses without their words, at unit costs."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from xted import x_ted_compute

from mimicap.pipeline.text.trees import syntax_tokens

# Stands for a caption that is empty or has no parse, so that it costs the exemplar's whole tree.
NO_TREE = "(ROOT)"
Shape = tuple[tuple[int, ...], tuple[str, ...]]


def tree_distances(
    exemplars: Sequence[str | None], captions: Sequence[str | None], dissolve: str | None = None
) -> np.ndarray:
    """The distance of each pair of bracketed trees, and NaN where the exemplar has none.

    A node labelled `dissolve` is first replaced by its children.
    """
    shape, distance = cache(_shape), cache(_distance)
    return np.array(
        [
            distance(shape(exemplar, dissolve), shape(caption or NO_TREE, dissolve)) if exemplar else np.nan
            for exemplar, caption in zip(exemplars, captions, strict=True)
        ],
        float,
    )


def _shape(bracketed: str, dissolve: str | None) -> Shape:
    """Each node's parent and label, in preorder. The root is never dissolved."""
    parents: list[int] = []
    labels: list[str] = []
    path = [-1]
    for token in syntax_tokens(bracketed):
        if token == ")":
            path.pop()
        elif token == dissolve and labels:
            path.append(path[-1])
        elif token != "(":
            parents.append(path[-1])
            path.append(len(labels))
            labels.append(token)
    return tuple(parents), tuple(labels)


def _distance(one: Shape, other: Shape) -> int:
    return 0 if one == other else x_ted_compute(*map(list, (*one, *other)))
