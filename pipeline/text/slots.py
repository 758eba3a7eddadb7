"""A tree as `scaffold` reads it: a slot for each word, described by its tag and its place in the tree."""

from collections.abc import Iterator

from mimicap.pipeline.text.trees import Tree, read_tree

DEEPEST, MOST_PHRASES = 10, 3


def slot_tokens(bracketed: str) -> list[str]:
    """Five tokens a word: its tag, its place, the phrases that it opens, those that it closes, and its depth.

    Its place is the two labels above it, which for a preposition say what its phrase is attached to.
    In `(ROOT (S (NP (DT a) (NN dog)) (VP (VBZ runs))))`, `dog` is `NN`, `in S NP`, `(`, `NP)` and `depth 3`.
    """
    return list(_slots(read_tree(bracketed), (), (), ()))


def _slots(tree: Tree, above: tuple[str, ...], opens: tuple[str, ...], closes: tuple[str, ...]) -> Iterator[str]:
    if not tree.children:
        yield tree.label
        yield f"in {' '.join(above[-2:])}"
        yield f"({' '.join(opens[-MOST_PHRASES:])}"
        yield f"{' '.join(closes[-MOST_PHRASES:])})"
        yield f"depth {min(len(above), DEEPEST)}"
    for at, child in enumerate(tree.children, 1):
        opened = (*opens, tree.label) if at == 1 else ()
        closed = (*closes, tree.label) if at == len(tree.children) else ()
        yield from _slots(child, (*above, tree.label), opened, closed)
