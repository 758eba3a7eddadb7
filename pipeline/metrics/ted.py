"""Tree edit distance (Zhang and Shasha 1989) between parses without their words, at unit costs."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from xted import x_ted_compute

from mimicap.pipeline.metrics.metric import Metric, Sample
from mimicap.pipeline.text.normalise import normalise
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


def _trees(sample: Sample, parser: str = "parser") -> tuple[list[str | None], list[str | None]]:
    """The exemplars' trees and the captions'."""
    trees, prepare = sample.lookups[parser].entries, cache(normalise)
    exemplars = [trees.get(prepare(item.exemplar or "")) for item in sample.items]
    return exemplars, [trees.get(prepare(item.caption)) for item in sample.items]


def _ted(sample: Sample) -> np.ndarray:
    exemplars, captions = _trees(sample)
    treeless = sum(bool(exemplar) and not caption for exemplar, caption in zip(exemplars, captions, strict=True))
    sample.note_count(exemplars.count(None), "Items with no exemplar tree", "TED leaves them out.")
    sample.note_count(treeless, "Captions with no tree", "TED takes each as a bare root.")
    return tree_distances(exemplars, captions)


def _tree_match(sample: Sample) -> np.ndarray:
    ted = np.asarray(sample.measure(TED))
    return np.where(np.isnan(ted), np.nan, 100.0 * (ted == 0))


_of_trees = partial(Metric, lookup="parser", needs="an `exemplar` field in the predictions", reads_references=False)
TED = _of_trees("ted", "TED", "Edits between the caption's tree and the exemplar's.", _ted, lower_is_better=True)
TED_NO_S = _of_trees(
    "ted_no_s",
    "TED no S",
    "TED without clause nodes, as SMCG's released code counts it.",
    lambda sample: tree_distances(*_trees(sample), dissolve="S"),
    lower_is_better=True,
)
TREE_MATCH = _of_trees("tree_match", "Same tree", "The share of captions whose TED is 0.", _tree_match, decimals=1)
TED_JUDGE = _of_trees(
    "ted_judge",
    "TED judge",
    "TED by a second parser, for methods that consult the first.",
    lambda sample: tree_distances(*_trees(sample, "judge")),
    lookup="judge",
    needs="an `exemplar` field in the predictions, and a second parser given as `judge_parser`",
    lower_is_better=True,
)
