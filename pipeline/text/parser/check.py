"""Score a parser from raw words."""

import csv
import logging
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.text.parser.base import Parser
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.treebank import bracket_f1, read_treebank
from mimicap.pipeline.text.trees import Tree, read_tree

log = logging.getLogger(__name__)


def score_parser(parser: Parser, gold: list[Tree]) -> dict[str, float]:
    """Bracket F1 and tagging accuracy, 0-100. A sentence that fails to parse has everything wrong."""
    parses = parser.parse([" ".join(str(leaf.word) for leaf in tree.leaves()) for tree in gold])
    pairs = [(tree, read_tree(parse.tree or "(ROOT)")) for tree, parse in zip(gold, parses, strict=True)]
    right = sum(a == b for tree, found in pairs for a, b in zip(tree.leaves(), found.leaves(), strict=False))
    words = sum(1 for tree in gold for _ in tree.leaves())
    return {"sentences": len(gold), "bracket_f1": bracket_f1(pairs), "tag_accuracy": 100 * right / words}


def check(parser: Path, treebank: Path, table: Path) -> None:
    measured = score_parser(load_parser(parser), read_treebank(treebank))
    scores = {name: round(value, 2) for name, value in measured.items()}
    log.info(", ".join(f"{name} {value}" for name, value in scores.items()))
    with atomic(table) as draft, draft.open("w", newline="") as stream:
        csv.writer(stream).writerows([scores.keys(), scores.values()])
