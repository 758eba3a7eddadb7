"""Time our scorer beside pycocoevalcap and zss in one run, and check that they give the same answers.

    python -m benchmarks.scoring [--data FOLDER] [--clips N]

With `--data` (laid out as the workflow's input, with `exemplars/*.txt` and `treebank/dev.mrg`), the items are
20 exemplars for each MSR-VTT test clip. Without it, sentences and trees of the same sizes are generated.
pycocoevalcap needs Java, and takes minutes at the full size.
"""

import argparse
import os
import random
import resource
import sys
import time
from collections.abc import Callable
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

import zss
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from mimicap.pipeline.datasets.references import read_references
from mimicap.pipeline.evaluation.estimates import Runs
from mimicap.pipeline.evaluation.scoring import score_items
from mimicap.pipeline.metrics.metric import Item
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.text.trees import Tree, read_tree

ITEMS_A_CLIP = 20
TREE_PAIRS = 300
NGRAM_METRICS = ["bleu1", "bleu2", "bleu3", "bleu4", "rouge_l", "cider"]


class Work(NamedTuple):
    references: dict[str, list[str]]
    sentences: list[str]
    trees: list[str]


class Timing(NamedTuple):
    answers: list[float]
    cpu: float
    wall: float


def real_work(data: Path, clips: int) -> Work:
    references = read_references(data / "msrvtt" / "test_videodatainfo.json")
    lines = [line for path in sorted(data.glob("exemplars/*.txt")) for line in path.read_text().splitlines()]
    return Work(
        {clip: references[clip] for clip in sorted(references)[:clips]},
        [line for line in lines if 8 <= len(line.split()) <= 30],
        (data / "treebank" / "dev.mrg").read_text().splitlines(),
    )


def generated_work(clips: int, chance: random.Random) -> Work:
    words = ["".join(letters) for letters in product("bdfhklprz", "aeiou", repeat=2)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence(shortest: int, longest: int) -> str:
        return " ".join(chance.choices(words, cum_weights=zipf, k=chance.randint(shortest, longest)))

    def tree(leaves: int) -> str:
        if leaves == 1:
            return f"({chance.choice(['DT', 'NN', 'VBZ', 'IN', 'JJ'])} word)"
        left = chance.randint(1, min(3, leaves - 1))
        return f"({chance.choice(['S', 'NP', 'VP', 'PP'])} {tree(left)} {tree(leaves - left)})"

    return Work(
        {str(clip): [sentence(4, 15) for _ in range(20)] for clip in range(clips)},
        [sentence(8, 16) for _ in range(10_000)],
        [f"(ROOT {tree(chance.randint(8, 20))})" for _ in range(2 * TREE_PAIRS)],
    )


def our_scores(items: list[Item], references: dict[str, list[str]]) -> list[float]:
    """With the intervals, which pycocoevalcap does not give."""
    estimates = Runs([score_items(items, references, NGRAM_METRICS).items]).estimates()
    return [estimates[name].value for name in NGRAM_METRICS]


def coco_scores(items: list[Item], references: dict[str, list[str]]) -> list[float]:
    """A clip's references are tokenised once, not once an item."""
    tokenise = PTBTokenizer().tokenize
    of_clip = tokenise({clip: [{"caption": text} for text in texts] for clip, texts in references.items()})
    said = tokenise({number: [{"caption": item.caption}] for number, item in enumerate(items)})
    wanted = {number: of_clip[item.clip_id] for number, item in enumerate(items)}
    bleus = Bleu(4).compute_score(wanted, said, verbose=0)[0]
    others = [scorer.compute_score(wanted, said)[0] for scorer in (Rouge(), Cider())]
    return [100 * score for score in bleus + others]


def zss_distances(ones: list[str], others: list[str]) -> list[float]:
    def node(tree: Tree) -> zss.Node:
        return zss.Node(tree.label, list(map(node, tree.children)))

    return [
        zss.simple_distance(node(read_tree(one)), node(read_tree(other)), label_dist=lambda a, b: a != b)
        for one, other in zip(ones, others, strict=True)
    ]


def timed(work: Callable[[], list[float]]) -> Timing:
    """CPU time includes children, since pycocoevalcap's tokeniser is a Java process."""
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    answers = work()
    return Timing(answers, sum(os.times()[:4]) - cpu, time.perf_counter() - wall)


def compare(what: str, baseline: str, ours: Timing, theirs: Timing) -> bool:
    gap = max(abs(one - other) for one, other in zip(ours.answers, theirs.answers, strict=True))
    print(
        f"{what}\n"
        f"  ours {ours.cpu:.2f} s CPU, {ours.wall:.2f} s wall; "
        f"{baseline} {theirs.cpu:.1f} s CPU, {theirs.wall:.1f} s wall\n"
        f"  {theirs.cpu / max(ours.cpu, 0.01):.0f}x by CPU, {theirs.wall / ours.wall:.0f}x by wall time; "
        f"the answers differ by at most {gap:.1e}",
        flush=True,
    )
    return gap <= 1e-6


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--clips", type=int, default=2990)
    options, chance = parser.parse_args(), random.Random(0)
    work = real_work(options.data, options.clips) if options.data else generated_work(options.clips, chance)
    items = [
        Item(clip, number, None, sentence)
        for clip in work.references
        for number, sentence in enumerate(chance.sample(work.sentences, ITEMS_A_CLIP))
    ]

    ours = timed(lambda: our_scores(items, work.references))
    our_peak = peak_gigabytes()  # read now, before the baseline raises it
    theirs = timed(lambda: coco_scores(items, work.references))
    same = compare(f"Tokenising, BLEU, ROUGE-L and CIDEr on {len(items):,} items", "pycocoevalcap", ours, theirs)
    print(f"  peak memory: ours {our_peak:.2f} GB, pycocoevalcap {peak_gigabytes():.2f} GB")

    trees = chance.sample(work.trees, 2 * TREE_PAIRS)
    ones, others = trees[:TREE_PAIRS], trees[TREE_PAIRS:]
    ours = timed(lambda: tree_distances(ones, others).tolist())
    same &= compare(f"TED on {TREE_PAIRS} pairs", "zss", ours, timed(lambda: zss_distances(ones, others)))
    if not same:
        sys.exit("error: the answers differ")


if __name__ == "__main__":
    main()
