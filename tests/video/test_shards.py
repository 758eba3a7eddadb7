"""A shard's tables: complete, ordered, the same every time, and resumed after a crash."""

import logging
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest
import timm
import torch

from mimicap import MimicapError
from mimicap.pipeline.core import tables
from mimicap.pipeline.features import store
from mimicap.pipeline.features.backbones import Timm
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.features.shards import extract, extract_local
from mimicap.pipeline.video.scan import VideoFile, scan, shard_of

LENGTHS = {"a": 40, "b": 1, "c": 11, "e": 3, "f": 7}


@pytest.fixture(scope="module")
def folder(scenery, tmp_path_factory):
    """The first video takes longest to decode, and `d` is broken."""
    folder = tmp_path_factory.mktemp("videos")
    for number, (name, length) in enumerate(LENGTHS.items()):
        scenery(folder / f"{name}.mp4", range(50 * number, 50 * number + length), rate=3)
    (folder / "d.mp4").touch()
    return folder


def test_rows_are_ordered_and_failures_are_rows(folder, tiny, extracted, monkeypatch, tmp_path):
    monkeypatch.setattr(store, "ROW_GROUP_BYTES", 2000)
    found = extracted(folder, tiny)
    assert found.ids == [name for name, length in LENGTHS.items() for _ in range(length)]
    assert found.times == pytest.approx([n / 3 for length in LENGTHS.values() for n in range(length)], abs=1e-3)
    assert found.vectors.shape == (62, *found.recipe["shape"])
    assert tables.FEATURES.open(tmp_path / "out" / "features.parquet").num_row_groups > 3
    assert [list(found.status[name].values()) for name in "de"] == [
        ["d", "d.mp4", "failed", "the file is empty", None, None, 0],
        ["e", "e.mp4", "ok", None, "decord", 1.0, 3],
    ]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "features.parquet",
        "status.parquet",
    ]


def test_shards_split_the_videos_and_share_a_recipe(folder, tiny, stored, tmp_path):
    recipes = []
    for shard in range(2):
        extract(folder, shard, 2, tiny, tmp_path / "f", tmp_path / "s", device="cpu")
        found = stored(tmp_path / "f", tmp_path / "s")
        assert list(found.status) == [name for name in "abcdef" if shard_of(name, 2) == shard]
        recipes.append(found.recipe)
    assert recipes[0] == recipes[1]


def test_an_empty_shard_does_not_import_torch(stored, tmp_path):
    code = (
        "import sys; from pathlib import Path; from mimicap.pipeline.features import backbones, shards\n"
        "shards.extract('.', 0, 1, backbones.Timm(name='resnet18'), Path('f'), Path('s'))\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)
    found = stored(tmp_path / "f", tmp_path / "s")
    assert (found.recipe, found.ids, found.status) == (None, [], {})


@pytest.mark.parametrize("name", ["test_resnet", "test_vit"])
def test_a_vector_depends_on_neither_its_neighbours_nor_the_decoders(folder, name):
    backbone = Timm(name=name, weights="random", size=32)
    with Extractor(backbone, decoders=3) as many, Extractor(backbone) as one:
        for video, together in zip(scan(folder), many.extract(scan(folder)), strict=True):
            (alone,) = one.extract([video])
            assert together.status == alone.status
            assert np.array_equal(together.vectors, alone.vectors)
    assert "decord" not in sys.modules


def test_local_maps_follow_segments(folder, tiny, extracted):
    found = extracted(folder, tiny, extract_local, segments={"a": [(0, 2), (10, 12)]}, seed=0)
    assert [row["vectors"] for row in found.status.values()] == [8, 1, 4, 0, 3, 4]
    assert max(found.times[:4]) < 2 and 10 <= min(found.times[4:8]) <= max(found.times[4:8]) < 12


@pytest.fixture
def interrupted(folder, tiny, tmp_path):
    """A copy of the videos, whose extraction into `out` got as far as writing the table."""
    copy = shutil.copytree(folder, tmp_path / "videos")
    blocked = tmp_path / "out" / "features.parquet"
    blocked.mkdir(parents=True)
    with pytest.raises(IsADirectoryError):
        extract(copy, 0, 1, tiny, blocked, tmp_path / "out" / "status.parquet", device="cpu")
    blocked.rmdir()
    return copy


def test_a_resumed_shard_redoes_only_what_changed(interrupted, tiny, extracted, scenery, caplog):
    scenery(interrupted / "c.mp4", frames=2, rate=3)
    with caplog.at_level(logging.INFO, "mimicap"):
        resumed = extracted(interrupted, tiny)
    assert "resuming: 5 of 6 videos are done" in caplog.text
    assert np.array_equal(resumed.vectors, extracted(interrupted, tiny).vectors)


def test_other_settings_do_not_resume(interrupted, tiny, extracted):
    assert extracted(interrupted, tiny.model_copy(update={"fps": 1})).status["a"]["vectors"] == 14


@pytest.mark.slow
def test_after_kill_9_the_same_job_writes_the_same_bytes(scenery, tiny, tmp_path):
    clip = scenery(tmp_path / "clip.mp4", frames=13, rate=3)
    (tmp_path / "videos").mkdir()
    for number in range(150):
        shutil.copy(clip, tmp_path / "videos" / f"{number}.mp4")
    code = (
        "from pathlib import Path; from mimicap.pipeline.features.shards import Backbone, extract\n"
        f"extract(Path('videos'), 0, 1, {tiny!r}, Path('f'), Path('s'), device='cpu')"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as job:
        while job.poll() is None and len(list(tmp_path.glob(".f.resume/*.npz"))) < 5:
            pass
        job.kill()
    assert not (tmp_path / "f").exists()
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    extract(tmp_path / "videos", 0, 1, tiny, tmp_path / "unbroken", tmp_path / "status", device="cpu")
    assert (tmp_path / "f").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert (tmp_path / "s").read_bytes() == (tmp_path / "status").read_bytes()


def test_a_full_disk_stops_the_job_and_blames_no_video(folder, tiny):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Extractor(tiny) as extractor:
        list(extractor.extract([VideoFile.at(folder / "b.mp4")]))
        decoder = extractor.decoders._children[0]._process.pid
        resource.prlimit(decoder, resource.RLIMIT_FSIZE, (10_000, before[1]))
        with pytest.raises(MimicapError, match=r"decoded frames cannot be kept there.*TMPDIR"):
            list(extractor.extract([VideoFile.at(folder / "a.mp4")]))


def test_float16_overflow_stops_the_job(folder, extracted, tmp_path):
    state = timm.create_model("test_resnet").state_dict()
    state["bn1.weight"] *= 1e9
    torch.save(state, tmp_path / "w.pth")
    with pytest.raises(MimicapError, match=r"a\.mp4: .* not finite in float16"):
        extracted(folder, Timm(name="test_resnet", weights="w.pth", size=32), weights=tmp_path / "w.pth")
    assert not (tmp_path / "out" / "features.parquet").exists()
