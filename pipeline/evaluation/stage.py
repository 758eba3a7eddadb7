"""The workflow's scoring stage: one run's predictions in, its per-item scores out."""

import logging
from collections.abc import Sequence
from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.references import references_of_split
from mimicap.pipeline.evaluation.scoring import SCORES, score_items
from mimicap.pipeline.evaluation.vectors import read_selected, read_vectors
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.tagging import read_tags

log = logging.getLogger(__name__)


def score_run(
    predictions: Path,
    captions: Path,
    clips: Path,
    prediction_parses: Path,
    prediction_tokens: Path,
    vectors: Path,
    vector_source: Path,
    scores: Path,
    exemplar_parses: Path | None = None,
    fluency: Path | None = None,
    similarity: Path | None = None,
    judged: Sequence[Path] = (),
) -> None:
    """Write a `SCORES` file. Its metadata is the run's, with coverage, a signature and notes."""
    about = tables.PREDICTIONS.about(predictions)
    run = {key: about[key] for key in ("method", "features", "seed", "preset", "split")}
    rows = tables.PREDICTIONS.read(predictions, Item._fields).to_pylist()
    items = sorted((Item(**row) for row in rows), key=lambda item: (item.clip_id, item.number))
    if not items:
        raise MimicapError(
            f"{predictions}: there is nothing to score, since no clip of the `{run['split']}` split has "
            "features. Check the dataset's splits, and that its videos are in place."
        )
    references = references_of_split(captions, clips, run["split"])
    scored_clips = {item.clip_id for item in items}
    if strangers := sorted(clip for clip in scored_clips if clip not in references):
        raise MimicapError(
            f"{predictions}: {len(strangers):,} of its clips, such as `{strangers[0]}`, have no "
            f"`{run['split']}` captions in {captions}. Delete the predictions and run the workflow again."
        )
    has_exemplars, has_references = any(item.exemplar for item in items), any(references.values())
    scored = score_items(
        items,
        references,
        [name for name, metric in METRICS.items() if has_references or not metric.reads_references],
        vectors=_vectors(vectors, vector_source, captions, items) if has_references else None,
        parser=_trees(exemplar_parses, prediction_parses) if exemplar_parses and has_exemplars else None,
        tagger=_tags(prediction_tokens) if any(item.tags for item in items) else None,
        lm=_surprisals(fluency) if fluency else None,
        judge=_trees(*judged) if judged and has_exemplars else None,
        similarity=_cosines(similarity) if similarity else None,
    )
    if missing := about.get("unanswered"):
        scored.notes.append(f"Items with no caption: {missing:,} of {missing + len(items):,}. They are left out.")
    for note in scored.notes:
        log.warning(note)
    run |= {"clips": len(scored_clips), "split_clips": len(references)}
    SCORES.write(scores, scored.items, run | {"signature": scored.signature, "notes": scored.notes})
    log.info(f"scored {len(items):,} captions of {len(scored_clips):,} clips")


def _vectors(selected: Path, source: Path, captions: Path, items: list[Item]) -> Lookup:
    """`selected` has the words of the dataset's captions. Only a method that says others must read `source`."""
    known = {word for text in tables.CAPTIONS.read(captions, ["text"])["text"].to_pylist() for word in text.split()}
    said = {word for item in items for word in words(item.caption)}
    return Lookup(*(read_selected(selected) if said <= known else read_vectors(source, known | said)))


def _trees(*parses: Path) -> Lookup:
    names = dict.fromkeys(tables.PARSES.about(path)["parser"] for path in parses)
    return Lookup("+".join(names), {text: tree for path in parses for text, tree in tables.read_trees(path).items()})


def _tags(tokens: Path) -> Lookup:
    return Lookup(tables.TOKENS.about(tokens)["tagger"], read_tags(tokens))


def _surprisals(fluency: Path) -> Lookup:
    rows = tables.FLUENCY.read(fluency).to_pylist()
    entries = {(row["clip_id"], row["number"]): (row["nats"], row["tokens"]) for row in rows}
    return Lookup(tables.FLUENCY.about(fluency)["language_model"], entries)


def _cosines(similarity: Path) -> Lookup:
    entries = {(row["clip_id"], row["number"]): row["cosine"] for row in tables.SIMILARITY.read(similarity).to_pylist()}
    return Lookup(tables.SIMILARITY.about(similarity)["model"], entries)
