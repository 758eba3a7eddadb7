"""Choose exemplars for a video from the bundled ones, by how well its captions in their forms turn out."""

from collections.abc import Sequence
from pathlib import Path

import yaml

import mimicap
from mimicap.pipeline.metrics.ted import tree_distances

BUNDLED_FORMS = Path(mimicap.__file__).parent / "bundled" / "forms.yaml"
# Two forms count as different when their trees are at least this many edits apart.
DIFFERENT = 7


def bundled_forms() -> tuple[list[str], list[str]]:
    """The plain ones, and the others."""
    forms = yaml.safe_load(BUNDLED_FORMS.read_bytes())
    return forms["plain"], forms["varied"]


def most_suited(
    captions: Sequence[str], suitability: Sequence[float], trees: Sequence[str], plain: int, others: int
) -> list[int]:
    """The places of the best suited of the first `plain` forms, and of up to `others` more that all differ."""
    ranked = sorted(range(len(captions)), key=lambda at: -suitability[at])
    chosen = [next(at for at in ranked if at < plain)]
    for at in ranked:
        if len(chosen) > others:
            break
        distances = tree_distances([trees[other] for other in chosen], [trees[at]] * len(chosen))
        repeated = any(captions[at] == captions[other] for other in chosen)
        if at >= plain and distances.min() >= DIFFERENT and not repeated:
            chosen.append(at)
    return chosen
