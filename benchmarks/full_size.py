"""Inputs of the papers' size, or a share of it: the real annotations, and a generated corpus, features and trees."""

import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets import activitynet, msrvtt
from mimicap.pipeline.features.store import Extracted, write_shard
from mimicap.pipeline.text.trees import tags_of
from mimicap.pipeline.video.scan import VideoFile, split_into_shards

CORPUS_LINES = 2_300_000
# Rows for a clip of so many seconds, and their shape, from Inception-ResNet-v2 and C3D.
STORES: dict[str, tuple[Callable[[float], float], list[int]]] = {
    "frames": (lambda seconds: 3 * seconds, [1536]),
    "motion": (lambda seconds: 30 / 8 * seconds, [8192]),
    "local": (lambda seconds: 4, [64, 2080]),
}


def copy_annotations(data: Path, into: Path, share: float) -> dict[str, float]:
    """Keep `share` of each file's videos. Returns the length in seconds of each MSR-VTT clip."""
    step, seconds = round(1 / share), {}
    for name in msrvtt.FILES:
        content = json.loads((data / "msrvtt" / name).read_bytes())
        videos = content["videos"][::step]
        seconds |= {video["video_id"]: video["end time"] - video["start time"] for video in videos}
        sentences = [sentence for sentence in content["sentences"] if sentence["video_id"] in seconds]
        (into / name).write_text(json.dumps({"videos": videos, "sentences": sentences}))
    for name in activitynet.FILES:
        content = json.loads((data / "activitynet" / name).read_bytes())
        (into / name).write_text(json.dumps(dict(list(content.items())[::step])))
    return seconds


def write_corpus(captions: Path, corpus: Path, share: float) -> None:
    """Runs of words from the captions, a third of them of an exemplar's length, as in the Shutterstock crawl."""
    words, chance = " ".join(tables.CAPTIONS.read(captions)["text"].to_pylist()).split(), random.Random(0)
    with corpus.open("w", encoding="utf-8") as stream:
        for _ in range(round(CORPUS_LINES * share)):
            first, length = chance.randrange(len(words)), round(chance.lognormvariate(1.8, 0.55))
            print(*words[first : first + length], file=stream)


def write_features(store: str, seconds: dict[str, float], folder: Path, shards: int) -> dict[str, list[Path]]:
    """Shards as extraction writes them. The numbers are random, so they compress less than real ones."""
    (rows_in, shape), chance = STORES[store], np.random.default_rng(0)
    pool = np.abs(chance.standard_normal(1 << 23, np.float32)).astype(np.float16)

    def generated(videos: list[VideoFile]) -> Iterator[Extracted]:
        for video in videos:
            length = seconds[video.video_id]
            rows = math.ceil(rows_in(length))
            first = chance.integers(len(pool) - (size := rows * math.prod(shape)))
            times = np.linspace(0, length, rows, endpoint=False)
            yield Extracted.of(video, times, pool[first : first + size].reshape(rows, *shape), duration=length)

    files = {kind: [folder / kind / store / f"{n}.parquet" for n in range(shards)] for kind in ("features", "status")}
    dealt = split_into_shards((VideoFile(name, name, folder, 0, 0) for name in sorted(seconds)), shards)
    for videos, features, status in zip(dealt, *files.values(), strict=True):
        write_shard(generated(videos), {"recipe": {"shape": shape, "time": "seconds"}}, features, status)
    return files


def lend_trees(sample: Path, captions: Path, parses: Path) -> None:
    """Give every caption the tree of a parsed one of its length, so that training holds as many as it really would."""
    by_length: dict[int, list[str]] = {}
    for tree in tables.PARSES.read(sample)["tree"].drop_null().to_pylist():
        by_length.setdefault(len(tags_of(tree)), []).append(tree)
    chance, texts = random.Random(0), sorted(set(tables.CAPTIONS.read(captions)["text"].to_pylist()))
    rows = [{"text": text, "tree": chance.choice(by_length.get(len(text.split()), [None]))} for text in texts]
    tables.PARSES.write(parses, rows, tables.PARSES.about(sample))
