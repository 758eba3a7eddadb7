"""The stage that draws the samples, and writes the raters' page and the key that they must not see."""

import hashlib
import json
import logging
import random
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.report.html.render import data_url, write_page
from mimicap.pipeline.report.previews import as_webp, frames_of
from mimicap.pipeline.report.study.grades import ASPECTS, SCALE, VERSION

log = logging.getLogger(__name__)
WIDTH, MOST_FRAMES = 256, 45


def write_kit(
    predictions: list[Path], clips: Path, folder: Path, samples: int, seed: int, page: Path, key: Path, threads: int = 1
) -> None:
    """A sample is a clip and one of its exemplars. No clip is drawn twice."""
    said = {tables.PREDICTIONS.about(path)["method"]: _captions(path) for path in predictions}
    chance = random.Random(seed)
    items = sorted(set.intersection(*map(set, said.values())))
    chance.shuffle(items)
    drawn = dict(list(dict(items).items())[:samples])
    rows = [clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["clip_id"] in drawn]
    films = {clip: as_webp(list(frames)) for clip, frames in frames_of(rows, folder, WIDTH, MOST_FRAMES, threads)}
    if not films:
        raise MimicapError(f"{folder}: none of the test clips' videos could be read, and raters must see them.")

    shown: list[dict[str, Any]] = []
    answers = []
    for clip, exemplar in ((clip, exemplar) for clip, exemplar in drawn.items() if clip in films):
        captions = sorted({by_item[clip, exemplar] for by_item in said.values()})
        chance.shuffle(captions)
        letters = {caption: chr(ord("A") + at) for at, caption in enumerate(captions)}
        sample = {"sample": len(shown), "clip_id": clip, "exemplar": exemplar}
        for method, by_item in said.items():
            caption = by_item[clip, exemplar]
            answers.append(sample | {"letter": letters[caption], "method": method, "caption": caption})
        by_letter = {letter: caption for caption, letter in letters.items()}
        shown.append({"image": data_url(films[clip], "image/webp"), "exemplar": exemplar, "captions": by_letter})
    study = hashlib.sha256(json.dumps(answers).encode()).hexdigest()[:12]
    tables.STUDY_KEY.write(key, answers, {"study": study})
    write_page(
        "study.html",
        page,
        study={"id": study, "version": VERSION, "aspects": ASPECTS, "scale": SCALE, "samples": shown},
    )
    log.info(f"{len(shown):,} samples. Send {page} to the raters, and keep {key}")


def _captions(predictions: Path) -> dict[tuple[str, str], str]:
    rows = tables.PREDICTIONS.read(predictions, ["clip_id", "exemplar", "caption"]).to_pylist()
    return {(row["clip_id"], row["exemplar"]): row["caption"] for row in rows}
