"""The demo's dataset: a coloured shape moves in each video, and every caption says which."""

import csv
import random
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic, write_text
from mimicap.pipeline.datasets import demo_sentences
from mimicap.pipeline.datasets.demo_scenes import COLOURS, DIRECTIONS, SHAPES, Scene
from mimicap.pipeline.datasets.settings import Demo

PREFIX = "demo"


def video_ids(demo: Demo) -> list[str]:
    """Train's, then val's, then test's."""
    return [f"{PREFIX}{number:03}" for number in range(demo.train + demo.val + demo.test)]


def scene_of(demo: Demo, video_id: str) -> Scene:
    """The pairs of colour and shape take turns, so any twenty clips in a row show them all."""
    pairs = [(colour, shape) for colour in COLOURS for shape in SHAPES]
    _random(demo, "pairs").shuffle(pairs)
    colour, shape = pairs[int(video_id.removeprefix(PREFIX)) % len(pairs)]
    return Scene(colour, shape, _random(demo, f"direction/{video_id}").choice(list(DIRECTIONS)))


def draw_videos(demo: Demo, folder: Path) -> None:
    """Stage: a folder with an mp4 for each of `video_ids`."""
    from mimicap.pipeline.datasets.demo_video import write_video  # the Snakefile imports this module

    with atomic(folder) as draft:
        draft.mkdir()
        for video_id in video_ids(demo):
            write_video(draft / f"{video_id}.mp4", scene_of(demo, video_id), _random(demo, f"video/{video_id}"))


def write_annotations(demo: Demo, annotations: Path) -> None:
    """Stage: a CSV such as a user would bring."""
    splits = ["train"] * demo.train + ["val"] * demo.val + ["test"] * demo.test
    with atomic(annotations) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["video", "caption", "split"])
        for video_id, split in zip(video_ids(demo), splits, strict=True):
            rng = _random(demo, f"captions/{video_id}")
            for caption in demo_sentences.captions(scene_of(demo, video_id), demo.captions, rng):
                writer.writerow([f"{video_id}.mp4", caption, split])


def write_corpus(demo: Demo, corpus: Path) -> None:
    """Stage: a text file of exemplars, with some that the filters will drop."""
    write_text(corpus, "".join(f"{line}\n" for line in demo_sentences.exemplars(_random(demo, "corpus"))))


def _random(demo: Demo, purpose: str) -> random.Random:
    """A generator for each purpose, so that asking for more clips or captions changes none of the others."""
    return random.Random(f"{demo.seed}/{purpose}")
