"""CLIPScore (Hessel et al. 2021), with SigLIP as the model and a clip's frames as the image."""

import numpy as np

from mimicap.pipeline.metrics.metric import Metric, Sample

PROMPT = "a photo depicts {}"
# The paper's w of 2.5, and the 100 by which scores are printed.
SCALE = 250.0


def _measure(sample: Sample) -> np.ndarray:
    cosines = sample.lookups["similarity"].entries
    found = np.array([cosines.get((item.clip_id, item.number), np.nan) for item in sample.items])
    return SCALE * np.maximum(found, 0)


SIGLIP_SCORE = Metric(
    "siglip_score",
    "SigLIP",
    "How well an image-text model finds that the caption fits the video.",
    _measure,
    lookup="similarity",
    needs="the folder of videos, given as `videos`",
    reads_references=False,
)
