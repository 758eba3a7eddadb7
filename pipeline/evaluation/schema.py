"""The table of per-item scores, whose columns follow from the metrics."""

import pyarrow as pa

from mimicap.pipeline.core.tables import COUNT, REAL, TEXT, table_of
from mimicap.pipeline.metrics.catalogue import METRICS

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
