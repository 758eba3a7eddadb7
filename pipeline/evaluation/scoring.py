"""Score predictions one by one. The workflow and `mimicap score` both come through here."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mimicap import __version__
from mimicap.pipeline.core.tables import COUNT, REAL, TEXT, table_of
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.metrics.metric import Item, Lookup, Sample

# One row a prediction. A score is null where it does not apply; a clip's `lsa` and `self_cider` are on its
# first row. A metric that has `*_statistics` is, over many rows, worked from their sum, and is not a mean.
SCORES = table_of(
    "scores",
    clip_id=TEXT,
    number=COUNT,
    exemplar=TEXT,
    caption=TEXT,
    suitability=REAL,
    **dict.fromkeys(METRICS, REAL),
    **{metric.statistics: pa.list_(REAL) for metric in METRICS.values() if metric.statistics},
)


class Scored(NamedTuple):
    """A `SCORES` table, its signature, and notes for its reader, such as why a column is empty."""

    items: pa.Table
    signature: str
    notes: list[str]


def score_items(
    items: Sequence[Item],
    references: Mapping[str, Sequence[str]],
    metrics: Collection[str] = METRICS.keys(),
    **lookups: Lookup | None,
) -> Scored:
    """Score `items`, whose clips must all be in `references`. A metric without its lookup stays empty."""
    clips = {item.clip_id for item in items}
    wanted = {METRICS[name].lookup for name in metrics}
    sample = Sample(items, references, {key: lookup for key, lookup in lookups.items() if lookup and key in wanted})
    sample.signature["refs"] = _fingerprint([references[clip] for clip in clips])
    sample.signature |= {"clips": f"{len(clips)}/{len(references)}", "items": str(len(items)), "tok": "ptb"}
    sample.note_count(sample.tokenised.candidates.count(""), "Empty captions", "They are scored, not left out.")

    columns: dict[str, Any] = {name: [None] * len(items) for name in SCORES.schema.names}
    columns |= {name: [getattr(item, name) for item in items] for name in Item._fields if name in columns}
    for metric in (METRICS[name] for name in metrics):
        if (metric.lookup and metric.lookup not in sample.lookups) or (values := sample.measure(metric)) is None:
            continue
        if metric.statistics:
            columns[metric.statistics], values = list(values), metric.pool(values)
        columns[metric.name] = pa.array(values, mask=np.isnan(values))
    signature = sample.signature | {key: lookup.name for key, lookup in sample.lookups.items()}
    signed = "|".join(f"{key}:{value}" for key, value in (signature | {"mimicap": __version__}).items())
    return Scored(pa.table(columns, SCORES.schema), signed, sample.notes)


def _fingerprint(references: list[Sequence[str]]) -> str:
    """How many references there are, and a hash of them that ignores ids, order and spacing."""
    canonical = sorted(sorted(" ".join(text.split()) for text in clip) for clip in references)
    return f"{sum(map(len, references))}-{hashlib.sha256(json.dumps(canonical).encode()).hexdigest()[:8]}"
