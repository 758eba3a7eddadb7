"""A row of a result table: one method and feature set, gathered from the per-item tables of its seeds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.estimates import Runs, flatten
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.metrics.catalogue import METRICS


class Result:
    def __init__(self, dataset: str, method: str, features: str, paths: Sequence[Path]) -> None:
        """`paths` has the scores of each seed."""
        self.dataset, self.method, self.features, self.seeds = dataset, method, features, len(paths)
        self.runs = Runs([SCORES.read(path) for path in paths])
        self.estimates, self.clips = self.runs.estimates(), len(self.runs.clips)
        abouts = [SCORES.about(path) for path in paths]
        self.preset = "+".join(_distinct(about["preset"] for about in abouts))
        self.split_clips: int = max(about["split_clips"] for about in abouts)
        signatures = _distinct(about["signature"] for about in abouts)
        self.signature = " ".join(signatures)
        self.notes = _distinct(note for about in abouts for note in about["notes"])
        if len(signatures) > 1:
            self.notes.append("Its seeds have different signatures. Only the clips and scores that all have are used.")

    def columns(self) -> dict[str, Any]:
        """The row as the CSV holds it."""
        scores, margins = flatten(self.estimates, METRICS, parts=("low", "high", "spread"))
        return {
            "method": self.method,
            "features": self.features,
            **scores,
            "clips": self.clips,
            "coverage": self.clips / self.split_clips,
            "seeds": self.seeds,
            **margins,
            "dataset": self.dataset,
            "preset": self.preset,
            "signature": self.signature,
            "notes": " ".join(self.notes),
        }


def gather(scores: Sequence[Path], datasets: Sequence[str]) -> list[Result]:
    """A result for each dataset, method and feature set, in the order that they first appear."""
    if not scores:
        raise MimicapError("There are no scores to make a table of. Name at least one method.")
    grouped: dict[tuple[str, str, str], dict[Any, Path]] = {}
    for path, dataset in zip(scores, datasets, strict=True):
        about = SCORES.about(path)
        seeds = grouped.setdefault((dataset, about["method"], about["features"]), {})
        if seeds.setdefault(about["seed"], path) != path:
            raise MimicapError(f"{path}: {seeds[about['seed']]} has the same method, features and seed. Leave one out.")
    return [Result(*key, list(seeds.values())) for key, seeds in grouped.items()]


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
