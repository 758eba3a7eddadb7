"""Set a caption under its exemplar, each word under the one whose place it takes."""

from difflib import SequenceMatcher
from itertools import zip_longest

from mimicap.pipeline.text.trees import read_tree


def aligned_words(exemplar: str, caption: str) -> list[tuple[str, str]]:
    """Pairs of words from two bracketed trees. Where the lengths differ, like tags go together and gaps are empty."""
    above, below = (list(read_tree(tree).leaves()) for tree in (exemplar, caption))
    spans = [(0, len(above), 0, len(below))]
    if len(above) != len(below):
        matcher = SequenceMatcher(None, [leaf.label for leaf in above], [leaf.label for leaf in below], autojunk=False)
        spans = [(a, b, c, d) for _, a, b, c, d in matcher.get_opcodes()]
    top, bottom = ([leaf.word or "" for leaf in row] for row in (above, below))
    return [pair for a, b, c, d in spans for pair in zip_longest(top[a:b], bottom[c:d], fillvalue="")]


def two_lines(pairs: list[tuple[str, str]], width: int) -> list[tuple[str, str]]:
    """The pairs in columns, as one pair of lines, or several where one would be wider than `width`."""
    lines = [("", "")]
    for pair in pairs:
        column = max(map(len, pair))
        if lines[-1][0] and len(lines[-1][0]) + column > width:
            lines.append(("", ""))
        lines[-1] = (f"{lines[-1][0]}{pair[0]:<{column}} ", f"{lines[-1][1]}{pair[1]:<{column}} ")
    return [(top.rstrip(), bottom.rstrip()) for top, bottom in lines]
