"""Write the study as plain text and pictures, for a rater who has no browser: a model, or a person with an editor."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.report.previews import frames_of
from mimicap.pipeline.report.study.draw import Sample
from mimicap.pipeline.report.study.returned import VERSION
from mimicap.pipeline.report.study.rubrics import TYPOGRAPHY, Rubric, title_of

# Two columns make a picture nearly square, so it loses least when a model scales it down.
FRAMES, COLUMNS, FRAME_WIDTH, GAP = 6, 2, 640, 8


def write_sheet(
    sheet: Path,
    study: str,
    rubric: Rubric,
    samples: Sequence[Sample],
    clips: Sequence[Mapping[str, Any]],
    videos: Path,
    threads: int,
) -> None:
    """The folder `sheet`, with `sheet.txt` and a picture a clip in `frames/`."""
    in_order = dict.fromkeys(sample.clip_id for sample in samples)
    pictures = {clip: f"frames/{number:03}.jpg" for number, clip in enumerate(in_order, 1)}
    lines = [*_instructions(rubric), "", *_head(study, rubric), *_questions(rubric, samples, pictures), ""]
    with atomic(sheet) as draft:
        (draft / "frames").mkdir(parents=True)
        for clip, frames in frames_of(clips, videos, FRAME_WIDTH, FRAMES, threads):
            contact_sheet(frames).save(draft / pictures[clip], quality=85)
        (draft / "sheet.txt").write_text("\n".join(lines), encoding="utf-8")


def contact_sheet(frames: np.ndarray) -> Image.Image:
    """Frames [frames, height, width, 3] in reading order."""
    count, height, width, _ = frames.shape
    rows = math.ceil(count / COLUMNS)
    picture = Image.new("RGB", (COLUMNS * (width + GAP) - GAP, rows * (height + GAP) - GAP), "white")
    for at, frame in enumerate(frames):
        row, column = divmod(at, COLUMNS)
        picture.paste(Image.fromarray(frame), (column * (width + GAP), row * (height + GAP)))
    return picture


def _instructions(rubric: Rubric) -> Iterator[str]:
    titles = ", ".join(title_of(name).lower() for name in rubric.names)
    paragraphs = [
        "Grade video captions",
        "Each clip has a picture of its frames, in order from left to right and then down. "
        f"Look at it, and read the example sentence. {rubric.task}",
        *(f"{at}. {title_of(aspect.name)}: {aspect.question}" for at, aspect in enumerate(rubric.aspects, 1)),
        TYPOGRAPHY,
        "Write your name or code after `rater:`, and `person` or `model` after `source:`. "
        f"Then replace the question marks before each caption with your answers, in this order: {titles}. "
        "Leave a question mark where you give no answer. A filled line looks like this:",
        f"    7B {rubric.example} | a dog runs on the beach",
        "Return a copy of this file as plain text, with a name that ends in .txt. "
        "You may leave out the lines that begin with #, and each caption with the | before it.",
    ]
    for at, paragraph in enumerate(paragraphs):
        if at:
            yield "#"
        yield from textwrap.wrap(paragraph, 100, initial_indent="# ", subsequent_indent="# ")


def _head(study: str, rubric: Rubric) -> list[str]:
    return [f"version: {VERSION}", f"study: {study}", f"rubric: {rubric.name}", "rater: ?", "source: ?"]


def _questions(rubric: Rubric, samples: Sequence[Sample], pictures: Mapping[str, str]) -> Iterator[str]:
    blanks = " ".join("?" * len(rubric.aspects))
    order = ", ".join(title_of(name).lower() for name in rubric.names)
    last_clip = None
    for number, sample in enumerate(samples, 1):
        if sample.clip_id != last_clip:
            yield from ["", "", f"# Picture: {pictures[sample.clip_id]}", f"# Answers: {order}"]
            last_clip = sample.clip_id
        yield from ["", f"# Example: {' '.join(sample.exemplar.split())}"]
        for letter, caption in sample.captions.items():
            yield f"{number}{letter} {blanks} | {caption or '(no words)'}"
