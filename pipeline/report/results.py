"""A row of a result table: one method and feature set, gathered from the per-item tables of its seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.estimates import Estimate, Runs, flatten
from mimicap.pipeline.evaluation.schema import SCORES
from mimicap.pipeline.metrics.catalogue import METRICS


@dataclass(frozen=True)
class Result:
    dataset: str
    method: str
    features: str
    preset: str
    seeds: int
    split_clips: int
    signature: str
    notes: list[str]
    runs: Runs
    estimates: dict[str, Estimate]

    @property
    def clips(self) -> int:
        return len(self.runs.clips)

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
    return [_result(*key, list(seeds.values())) for key, seeds in grouped.items()]


def _result(dataset: str, method: str, features: str, paths: list[Path]) -> Result:
    abouts: list[Mapping[str, Any]] = [SCORES.about(path) for path in paths]
    runs = Runs([SCORES.read(path) for path in paths])
    signatures = _distinct(about["signature"] for about in abouts)
    notes = _distinct(note for about in abouts for note in about["notes"])
    if len(signatures) > 1:
        notes.append("Its seeds have different signatures. Only the clips and scores that all have are used.")
    return Result(
        dataset,
        method,
        features,
        preset="+".join(_distinct(about["preset"] for about in abouts)),
        seeds=len(paths),
        split_clips=max(about["split_clips"] for about in abouts),
        signature=" ".join(signatures),
        notes=notes,
        runs=runs,
        estimates=runs.estimates(),
    )


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
