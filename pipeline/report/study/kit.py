"""The stage that draws the samples, and writes the raters' page and sheet, and the key that they must not see."""

import hashlib
import json
import logging
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.report.html.render import data_url, write_page
from mimicap.pipeline.report.previews import as_webp, frames_of
from mimicap.pipeline.report.study.draw import Item, Sample, blind, draw_items
from mimicap.pipeline.report.study.returned import VERSION
from mimicap.pipeline.report.study.rubrics import PAPER, RUBRICS, TYPOGRAPHY, Rubric, RubricName, title_of
from mimicap.pipeline.report.study.sheet import write_sheet
from mimicap.pipeline.text.normalise import normalise

log = logging.getLogger(__name__)
WIDTH, MOST_FRAMES = 256, 45


def write_kit(
    predictions: list[Path],
    clips: Path,
    folder: Path,
    samples: int,
    seed: int,
    page: Path,
    key: Path,
    threads: int = 1,
    rubric: RubricName = "paper",
    per_clip: int = 1,
    sheet: Path | None = None,
) -> None:
    """Draw `samples` clips, with `per_clip` exemplars each. `folder` holds the videos, and `sheet` is a new folder."""
    captions_by_method = {tables.PREDICTIONS.about(path)["method"]: _captions(path) for path in predictions}
    shared_items = set.intersection(*map(set, captions_by_method.values()))
    if not shared_items:
        raise MimicapError(
            f"{predictions[0]}: it and the other methods' predictions have no clip and exemplar in common. "
            "Choose `study.methods` that were given the same exemplars."
        )
    chance = random.Random(seed)
    drawn = draw_items(shared_items, samples, per_clip, chance)

    drawn_clips = {item.clip_id for item in drawn}
    rows = [clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["clip_id"] in drawn_clips]
    films = {clip: as_webp(list(frames)) for clip, frames in frames_of(rows, folder, WIDTH, MOST_FRAMES, threads)}
    if not films:
        raise MimicapError(f"{folder}: none of the test clips' videos could be read, and raters must see them.")
    if unread := len(drawn_clips) - len(films):
        log.warning(f"{folder}: {unread:,} of the drawn clips are left out, since their videos could not be read")

    shown = [blind(item, captions_by_method, chance) for item in drawn if item.clip_id in films]
    key_rows = _key_rows(shown, captions_by_method)
    study = _study_id(key_rows, RUBRICS[rubric])
    if sheet:
        if max(len(sample.captions) for sample in shown) > len(ascii_uppercase):
            raise MimicapError(f"{sheet}: a sheet has letters for 26 captions an exemplar. Shorten `study.methods`.")
        readable = [clip for clip in rows if clip["clip_id"] in films]
        write_sheet(sheet, study, RUBRICS[rubric], shown, readable, folder, threads)
    tables.STUDY_KEY.write(key, key_rows, {"study": study, "rubric": rubric})
    write_page("study.html", page, study=_page_data(study, RUBRICS[rubric], shown, films), typography=TYPOGRAPHY)
    to_send = f"{page} or {sheet}" if sheet else page
    log.info(f"{len(shown):,} samples of {len(films):,} clips. Send {to_send} to the raters, and keep {key}")


def _captions(predictions: Path) -> dict[Item, str]:
    """Normalised, since capitals and full stops would give away the method that writes them."""
    rows = tables.PREDICTIONS.read(predictions, ["clip_id", "exemplar", "caption"]).to_pylist()
    return {Item(row["clip_id"], row["exemplar"]): normalise(row["caption"]) for row in rows}


def _key_rows(shown: Sequence[Sample], captions_by_method: Mapping[str, Mapping[Item, str]]) -> list[dict[str, Any]]:
    rows = []
    for number, sample in enumerate(shown):
        letter_of = {caption: letter for letter, caption in sample.captions.items()}
        for method, captions in captions_by_method.items():
            caption = captions[Item(sample.clip_id, sample.exemplar)]
            rows.append(
                {
                    "sample": number,
                    "clip_id": sample.clip_id,
                    "exemplar": sample.exemplar,
                    "letter": letter_of[caption],
                    "method": method,
                    "caption": caption,
                }
            )
    return rows


def _study_id(key_rows: Sequence[Mapping[str, Any]], rubric: Rubric) -> str:
    """The paper's rubric adds nothing to the hash, so that grades of format version 1 still match their study."""
    hashed = key_rows if rubric is PAPER else [rubric.name, key_rows]
    return hashlib.sha256(json.dumps(hashed).encode()).hexdigest()[:12]


def _page_data(study: str, rubric: Rubric, shown: Sequence[Sample], films: Mapping[str, bytes]) -> dict[str, Any]:
    clips = list(dict.fromkeys(sample.clip_id for sample in shown))
    number_of = {clip: number for number, clip in enumerate(clips)}
    return {
        "id": study,
        "version": VERSION,
        "rubric": rubric.name,
        "task": rubric.task,
        "aspects": [aspect._asdict() | {"title": title_of(aspect.name)} for aspect in rubric.aspects],
        "scale": list(rubric.scale.items()),
        "films": [data_url(films[clip], "image/webp") for clip in clips],
        "samples": [
            {"film": number_of[sample.clip_id], "exemplar": sample.exemplar, "captions": sample.captions}
            for sample in shown
        ],
    }
