"""Score predictions one by one. The workflow and `mimicap score` both come through here."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mimicap import __version__
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.estimates import POOLED
from mimicap.pipeline.evaluation.schema import SCORES
from mimicap.pipeline.metrics.bleu import bleu_statistics
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.metrics.cider import cider
from mimicap.pipeline.metrics.cos import cos
from mimicap.pipeline.metrics.diversity import lsa, self_cider
from mimicap.pipeline.metrics.meteor import meteor_problem, meteor_statistics
from mimicap.pipeline.metrics.ngrams import Corpus, numbering
from mimicap.pipeline.metrics.rouge import rouge_l
from mimicap.pipeline.metrics.tag_accuracy import tag_statistics
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.metrics.tokeniser import tokenise
from mimicap.pipeline.text.normalise import normalise

TREE_METRICS = frozenset({"ted", "ted_no_s", "tree_match"})
Columns = dict[str, np.ndarray]


class Item(NamedTuple):
    clip_id: str
    number: int
    exemplar: str | None
    caption: str
    tags: Sequence[str] | None = None
    suitability: float | None = None


@dataclass(frozen=True)
class Lookup:
    """What a named tool says of each word, normalised sentence or item: its vector, tree, tags or surprisal."""

    name: str
    entries: Mapping[Any, Any]


@dataclass
class Scored:
    """A `SCORES` table, its signature, and notes for its reader, such as why a column is empty."""

    items: pa.Table
    signature: str
    notes: list[str]


def score_items(
    items: Sequence[Item],
    references: Mapping[str, Sequence[str]],
    metrics: Collection[str] = METRICS.keys(),
    parser: Lookup | None = None,
    vectors: Lookup | None = None,
    tagger: Lookup | None = None,
    language_model: Lookup | None = None,
) -> Scored:
    """Score `items`, whose clips must all be in `references`. A metric without its lookup stays empty."""
    clips = {item.clip_id for item in items}
    signature = {"refs": _fingerprint([references[clip] for clip in clips])}
    signature |= {"clips": f"{len(clips)}/{len(references)}", "items": str(len(items)), "tok": "ptb"}
    corpus = _corpus(items, references, tokenise)
    notes = _corpus_notes(corpus, metrics)
    cheap: dict[str, Callable[[Corpus], np.ndarray]] = {
        "bleu_statistics": bleu_statistics,
        "rouge_l": rouge_l,
        "cider": cider,
        "lsa": lsa,
        "self_cider": self_cider,
    }
    wanted = {METRICS[name].statistics or name for name in metrics}
    columns = {name: measure(corpus) for name, measure in cheap.items() if name in wanted}
    if "meteor" in metrics and (aligned := _meteor(corpus, notes)):
        columns |= aligned
        signature["meteor"] = "1.5"
    if "cos" in metrics and vectors:
        columns["cos"] = cos(_corpus(items, references, normalise), vectors.entries)
        signature["vectors"] = vectors.name
    if TREE_METRICS & wanted and parser:
        columns |= _tree_scores(items, parser, notes)
        signature["parser"] = parser.name
    if "tag_accuracy" in metrics and tagger:
        columns |= _tag_scores(items, tagger, notes)
        signature["tagger"] = tagger.name
    if "fluency" in metrics and language_model:
        read = [language_model.entries.get((item.clip_id, item.number), (0, 0)) for item in items]
        columns["fluency_statistics"] = np.array(read, float)
        signature["lm"] = language_model.name
    signature["mimicap"] = __version__
    signed = "|".join(f"{key}:{value}" for key, value in signature.items())
    return Scored(_table(items, columns, metrics), signed, notes)


def _corpus(items: Sequence[Item], references: Mapping[str, Sequence[str]], prepare: Callable[[str], str]) -> Corpus:
    prepare, number = cache(prepare), numbering()
    clip_of = np.array([number[item.clip_id] for item in items])
    prepared = [list(map(prepare, references[clip])) for clip in number]
    return Corpus([prepare(item.caption) for item in items], clip_of, prepared)


def _fingerprint(references: list[Sequence[str]]) -> str:
    """How many references there are, and a hash of them that ignores ids, order and spacing."""
    canonical = sorted(sorted(" ".join(text.split()) for text in clip) for clip in references)
    return f"{sum(map(len, references))}-{hashlib.sha256(json.dumps(canonical).encode()).hexdigest()[:8]}"


def _corpus_notes(corpus: Corpus, metrics: Collection[str]) -> list[str]:
    notes = []
    if empty := corpus.candidates.count(""):
        notes.append(f"Empty captions: {empty:,} of {len(corpus.candidates):,}. They are scored, not left out.")
    if len(corpus.references) == 1 and "cider" in metrics:
        notes.append("CIDEr is 0: it weighs words by how few clips have them, so it needs more than one clip.")
    return notes


def _meteor(corpus: Corpus, notes: list[str]) -> Columns:
    """A missing or broken Java costs this column alone."""
    if not (problem := meteor_problem()):
        try:
            return {"meteor_statistics": meteor_statistics(corpus)}
        except MimicapError as error:
            problem = str(error)
    notes.append(f"`meteor` is empty. {problem}")
    return {}


def _tree_scores(items: Sequence[Item], parser: Lookup, notes: list[str]) -> Columns:
    prepare = cache(normalise)
    wanted = [parser.entries.get(prepare(item.exemplar or "")) for item in items]
    got = [parser.entries.get(prepare(item.caption)) for item in items]
    if unparsed := wanted.count(None):
        notes.append(f"Items with no exemplar tree: {unparsed:,} of {len(items):,}. TED leaves them out.")
    if treeless := sum(bool(exemplar) and not caption for exemplar, caption in zip(wanted, got, strict=True)):
        notes.append(f"Captions with no tree: {treeless:,} of {len(items):,}. TED takes each as a bare root.")
    ted = tree_distances(wanted, got)
    return {
        "ted": ted,
        "ted_no_s": tree_distances(wanted, got, dissolve="S"),
        "tree_match": np.where(np.isnan(ted), np.nan, 100.0 * (ted == 0)),
    }


def _tag_scores(items: Sequence[Item], tagger: Lookup, notes: list[str]) -> Columns:
    rows = tag_statistics([item.tags for item in items], [tagger.entries.get(item.caption) for item in items])
    if untagged := int((rows[:, 1] == 0).sum()):
        notes.append(f"Captions with no tags: {untagged:,} of {len(items):,}. `tag_accuracy` leaves them out.")
    return {"tag_statistics": rows}


def _table(items: Sequence[Item], columns: Columns, metrics: Collection[str]) -> pa.Table:
    arrays = {name: [getattr(item, name) for item in items] for name in Item._fields}
    arrays |= {name: list(values) for name, values in columns.items() if values.ndim == 2}
    for name in metrics:
        if (values := columns.get(METRICS[name].statistics or name)) is not None:
            values = POOLED[name](values) if name in POOLED else values
            arrays[name] = pa.array(values, mask=np.isnan(values))
    schema = SCORES.schema
    return pa.table({name: arrays.get(name, [None] * len(items)) for name in schema.names}, schema)
