"""Score a parser from raw words."""

import csv
import logging
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.text.parser.base import Parser
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.parser.splits import Stretches, split_treebanks
from mimicap.pipeline.text.parser.style import read_restyled
from mimicap.pipeline.text.treebank import bracket_f1, read_treebank, sentence_of, tag_accuracy
from mimicap.pipeline.text.trees import Tree, read_tree

log = logging.getLogger(__name__)


def score_parser(parser: Parser, gold: list[Tree]) -> dict[str, float]:
    """Bracket F1 and tagging accuracy, 0-100. A sentence that fails to parse has everything wrong."""
    parses = parser.parse([" ".join(sentence_of(tree)) for tree in gold])
    pairs = [(tree, read_tree(parse.tree or "(ROOT)")) for tree, parse in zip(gold, parses, strict=True)]
    return {"sentences": len(gold), "bracket_f1": bracket_f1(pairs), "tag_accuracy": tag_accuracy(pairs)}


def check(parser: Path, treebank: Path, table: Path) -> None:
    _write_scores([score_parser(load_parser(parser), read_treebank(treebank))], table)


def score_on_treebanks(
    masc: Path,
    gum: Path,
    dev: Path,
    table: Path,
    validation: Stretches,
    test: Stretches,
    device: str,
    parser: Path | None = None,
) -> None:
    """A row for the held-out tenth of MASC and GUM, and two for the captions: in our style, and only normalised."""
    treebanks = {
        "masc+gum": split_treebanks({"masc": masc, "gum": gum}, validation, test).test,
        "dev restyled": list(read_restyled(dev).values()),
        "dev": read_treebank(dev),
    }
    with acquire_device(device) as chosen:
        loaded = load_parser(parser, str(chosen))
        scores = {name: score_parser(loaded, gold) for name, gold in treebanks.items()}
    _write_scores([{"parser": loaded.name, "treebank": name, **row} for name, row in scores.items()], table)


def _write_scores(scores: list[dict[str, Any]], table: Path) -> None:
    rows = [{name: round(cell, 2) if isinstance(cell, float) else cell for name, cell in row.items()} for row in scores]
    for row in rows:
        log.info(", ".join(f"{name} {cell}" for name, cell in row.items()))
    with atomic(table) as draft, draft.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
