import numpy as np
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.features import packs

RECIPE = {"shape": [4], "time": "seconds", "weights": "abc"}


def write_pack(folder, clips, videos, rows=30, recipe=RECIPE):
    """`videos` maps an id to its times and vectors. Row groups are short, so that videos straddle them."""
    tables.CLIPS.write(folder / "clips.parquet", clips)
    flat = [
        {"video_id": name, "time": time, "vector": np.float16(vector)}
        for name, (times, vectors) in videos.items()
        for time, vector in zip(times, vectors, strict=True)
    ]
    with tables.FEATURES.writer(folder / "features.parquet", {"recipe": recipe}) as append:
        for first in range(0, len(flat), 7):
            append(flat[first : first + 7])
    status = [{"video_id": name, "status": "ok", "duration": max(times)} for name, (times, _) in videos.items()]
    tables.VIDEOS.write(folder / "status.parquet", status)
    shards = [folder / "features.parquet"], [folder / "status.parquet"]
    packs.build(folder / "clips.parquet", *shards, folder / "pack", rows)
    return folder / "pack"


@pytest.fixture(name="write_pack", scope="session")
def write_pack_fixture():
    return write_pack


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """Arguments for the training stage, on 40 clips that each show one of four animals."""
    folder, random = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    forms = {
        "a {} runs": "(ROOT (S (NP (DT a) (NN {})) (VP (VBZ runs))))",
        "there is a {}": "(ROOT (S (NP (EX there)) (VP (VBZ is) (NP (DT a) (NN {})))))",
    }
    animals = ["dog", "cat", "cow", "hen"]
    clips = [
        {"clip_id": f"c{n}", "video_id": f"c{n}", "split": ["train", "val", "test"][max(n // 4 - 7, 0)]}
        for n in range(40)
    ]
    videos = {f"c{n}": ([0, 1], np.eye(4)[n % 4] + random.normal(0, 0.1, (2, 4))) for n in range(40)}
    captions = [{"clip_id": f"c{n}", "text": form.format(animals[n % 4])} for n in range(40) for form in forms]
    captions += [{"clip_id": f"c{n}", "text": "zebra zebra"} for n in (35, 39)]
    tables.CAPTIONS.write(folder / "captions.parquet", captions)
    parses = [
        {"text": form.format(name), "tree": tree.format(name)} for name in animals for form, tree in forms.items()
    ]
    parses.append({"text": "zebra zebra", "tree": "(ROOT (NP (NN zebra) (NN zebra)))"})
    tables.PARSES.write(folder / "parses.parquet", parses, {"parser": "by rule"})
    return {
        "captions": str(folder / "captions.parquet"),
        "parses": str(folder / "parses.parquet"),
        "frames": str(write_pack(folder, clips, videos)),
        "network": {
            "family": "smcg",
            "model": {"width": 16, "syntax_embedding_width": 8, "attention_width": 8, "dropout": 0.2},
        },
        "training": {"epochs": 6, "batch_size": 12, "learning_rate": 0.01, "schedule": "decay"},
        "viewing": {"backbones": {}, "frames": 30},
        "seed": 3,
        "device": "cpu",
    }
