"""`mimicap.score`, which `mimicap score` prints: every score for anyone's predictions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.ids import MIN_OVERLAP, Matched, Segment, match
from mimicap.pipeline.datasets.predictions import Prediction
from mimicap.pipeline.evaluation.estimates import Runs, flatten
from mimicap.pipeline.evaluation.inputs import (
    Columns,
    File,
    Predictions,
    References,
    load_predictions,
    load_references,
    without_references,
)
from mimicap.pipeline.evaluation.scoring import SCORES, score_items
from mimicap.pipeline.evaluation.vectors import read_vectors
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.text.normalise import normalise, words
from mimicap.pipeline.text.parser.load import load_parser

EXAMPLES = 5


def score(
    predictions: Predictions,
    references: References | None = None,
    *,
    metrics: str | Iterable[str] | None = None,
    vectors: File | None = None,
    parser: File | None = None,
    against: Predictions | None = None,
    items: File | None = None,
    judge_parser: File | None = None,
    videos: File | None = None,
    split: File | None = None,
    columns: Columns | None = None,
    reference_columns: Columns | None = None,
    against_columns: Columns | None = None,
) -> dict[str, Any]:
    """Score captions against references, on the papers' scales.

    `predictions` is a file, a mapping from id to a caption or several, or a list of COCO results.
    `references` is one annotation file, several, or a mapping from id to captions.
    `metrics` names the scores to compute; the default is all that the input allows.
    `vectors` is a GloVe file or a model's folder, for COS. `parser` is `bundled`, `general` or a parser's folder,
    for TED, and `judge_parser` a second one, for `ted_judge`. `videos` is the clips' folder, for `siglip_score`;
    with it, `references` may be left out. `against` is another system's predictions, for paired tests.
    `split` keeps only the references of `train`, `val` or `test`, or of the ids that a file lists.
    `columns`, `reference_columns` and `against_columns` name fields' columns, as in `{"caption": "output"}`.
    `items` is a Parquet file to write each prediction's scores to.

    The result has each score under its name (None if it has no value) with its 95% interval (`cider_low`,
    `cider_high`), then `clips`, `items`, `coverage`, `unmatched_predictions`, `unmatched_references`,
    `signature` and `notes`. With `against`, that key has each metric's `difference`, `low`, `high`, `p` and
    `clips`. Bad input raises `MimicapError`.
    """
    names = _metric_names(metrics)
    if items:
        _check_replaceable(Path(items))
    loaded = [_loaded(predictions, "predictions", columns, "--column")]
    if against is not None:
        loaded.append(_loaded(against, "against", against_columns, "--against-column"))
    if references is not None:
        wanted, segments, notes = load_references(references, reference_columns, str(split) if split else None)
    elif videos:
        wanted, segments, notes = without_references(loaded[0][1])
        if unscored := [name for name in names if METRICS[name].reads_references]:
            notes += [f"With no references there is no {', '.join(unscored)}."] * (metrics is not None)
            names = [name for name in names if name not in unscored]
    else:
        raise MimicapError("There are no references. Give an annotation file, or `videos` for a score without one.")
    matches = [_matched(rows, source, wanted, segments) for source, rows in loaded]
    every_item = [item for matched in matches for item in matched.items]
    needed = {METRICS[name].lookup for name in names}
    lookups = {
        "vectors": _vectors(Path(vectors), every_item, wanted) if vectors and "vectors" in needed else None,
        "parser": _trees(parser, every_item) if "parser" in needed else None,
        "judge": _trees(judge_parser, every_item) if judge_parser and "judge" in needed else None,
    }
    scored = []
    for matched in matches:
        lookups["similarity"] = _cosines(Path(videos), matched, notes) if videos and "similarity" in needed else None
        scored.append(score_items(matched.items, wanted, names, **lookups))
    ours, *others = scored

    runs = Runs([ours.items])
    scores, margins = flatten(runs.estimates(), names, parts=("low", "high"))
    notes += _unmatched(matches[0]) + ours.notes
    if metrics is not None:
        empty = [METRICS[name] for name in names if scores[name] is None]
        notes += [f"`{metric.name}` is empty. It needs {metric.needs}." for metric in empty if metric.needs]
    result: dict[str, Any] = {
        **scores,
        **margins,
        "clips": len(runs.clips),
        "items": len(ours.items),
        "coverage": len(runs.clips) / len(wanted),
        "unmatched_predictions": len(matches[0].unknown),
        "unmatched_references": len(matches[0].unpredicted),
        "signature": ours.signature,
        "notes": notes,
    }
    for other in others:
        other_runs = Runs([other.items])
        result["against"] = {name: test._asdict() for name, test in runs.minus(other_runs).items()}
        if runs.clips != other_runs.clips or len(runs.clips) < 2:
            shared = len(runs.clips & other_runs.clips)
            notes.append(f"The paired tests take the clips that both sides have ({shared:,}), and need two.")
    if items:
        SCORES.write(Path(items), ours.items, {"signature": ours.signature, "notes": notes})
    return result


def _check_replaceable(path: Path) -> None:
    """A slip on the command line must not cost the user their predictions, or a folder."""
    try:
        if path.exists():
            SCORES.about(path)
    except MimicapError as error:
        raise MimicapError(f"{path}: it exists, and is not a table of scores. Choose another name.") from error


def _loaded(given: Predictions, argument: str, columns: Columns | None, option: str) -> tuple[str, list[Prediction]]:
    source = str(given) if isinstance(given, str | os.PathLike) else argument
    return source, load_predictions(given, source, columns, option)


def _matched(
    predictions: list[Prediction], source: str, references: Mapping[str, Sequence[str]], segments: dict[str, Segment]
) -> Matched:
    matched = match(predictions, references.keys(), segments)
    if not matched.items:
        raise MimicapError(
            f"{source}: none of its ids ({_some(matched.unknown)}) is among the references' "
            f"({_some(matched.unpredicted)}). Check that both are of one dataset and split."
        )
    return matched


def _metric_names(metrics: str | Iterable[str] | None) -> list[str]:
    if metrics is None:
        return list(METRICS)
    asked = metrics.replace(",", " ").split() if isinstance(metrics, str) else list(metrics)
    spellings = {name.replace("_", ""): [name] for name in METRICS}
    spellings["bleu"] = [name for name in METRICS if name.startswith("bleu")]
    chosen = set()
    for name in asked or [""]:
        if not (found := spellings.get(name.lower().replace("-", "").replace("_", ""))):
            raise MimicapError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
        chosen.update(found)
    return [name for name in METRICS if name in chosen]


def _vectors(source: Path, items: Sequence[Item], references: Mapping[str, Sequence[str]]) -> Lookup:
    texts = {item.caption for item in items}.union(*(references[clip] for clip in {i.clip_id for i in items}))
    return Lookup(*read_vectors(source, {word for text in texts for word in words(text)}))


def _trees(folder: File | None, items: Sequence[Item]) -> Lookup | None:
    texts = {text for item in items if item.exemplar for text in (item.exemplar, item.caption)}
    if not texts:
        return None
    parser = load_parser(Path(folder) if folder else None)  # it imports torch, which the n-gram scores do not need
    return Lookup(parser.name, {parse.text: parse.tree for parse in parser.parse(list(map(normalise, texts)))})


def _cosines(videos: Path, matched: Matched, notes: list[str]) -> Lookup:
    from mimicap.pipeline.evaluation.similarity import of_videos
    from mimicap.pipeline.features.backbones import SIGLIP, Hub

    return of_videos(matched.items, videos, Hub(kind="hub", name=SIGLIP, fps=1), notes)


def _unmatched(matched: Matched) -> list[str]:
    kinds = {
        "Predicted ids with no references": matched.unknown,
        "Clips with no prediction": matched.unpredicted,
    }
    notes = [f"{kind}: {len(ids):,} ({_some(ids)}). They are left out." for kind, ids in kinds.items() if ids]
    if matched.inexact:
        notes.append(
            f"Predictions whose times are not a reference's: {matched.inexact:,}. Each is scored against the segment "
            f"that it overlaps most (tIoU {MIN_OVERLAP} or more). This is not the dense captioning challenge's score."
        )
    return notes


def _some(ids: Sequence[str]) -> str:
    return ", ".join([*(name[:60] for name in ids[:EXAMPLES]), *["..."] * (len(ids) > EXAMPLES)])
