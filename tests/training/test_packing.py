import numpy as np
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.packs import Pack

TIMES = np.arange(100.0)
# Each vector says its own time.
CLOCK = {"long": (TIMES, TIMES.repeat(4).reshape(-1, 4))}


def clip(name, start=None, end=None, **more):
    return {"clip_id": name, "video_id": "long", "split": "train", "start": start, "end": end, **more}


def times_in(pack, name):
    return Pack(pack).gather([name]).values[0, :, 0].tolist()


def test_a_clip_is_its_own_range_evenly_thinned_or_the_nearest_row(write_pack, tmp_path):
    clips = [
        clip("whole"),
        clip("part", 10, 13),
        clip("wide", 20, 61),
        clip("between", 30.6, 30.9),
        clip("late", 500, 510),
    ]
    pack = write_pack(tmp_path, [*clips, clip("absent", video_id="other")], CLOCK, rows=5)
    assert times_in(pack, "whole") == [0, 25, 50, 74, 99]
    assert times_in(pack, "part") == [10, 11, 12]
    assert times_in(pack, "wide") == [20, 30, 40, 50, 60]
    assert times_in(pack, "between") == [31]
    unusable = {
        row["clip_id"]: row["status"]
        for row in tables.PACKED.read(pack / "index.parquet").to_pylist()
        if not row["rows"]
    }
    assert unusable == {"late": "failed", "absent": "missing"}
    assert Pack(pack).gather(["part", "between"]).mask.tolist() == [[True] * 3, [True, False, False]]


def test_a_mean_pack_averages_the_whole_range(write_pack, tmp_path):
    assert times_in(write_pack(tmp_path, [clip("part", 10, 60)], CLOCK, rows=None), "part") == [34.5]


def test_rows_with_no_rate_are_spread_over_the_annotated_duration(write_pack, tmp_path):
    videos, recipe = {"long": ((TIMES + 0.5) / 100, CLOCK["long"][1])}, {"shape": [4], "time": "fraction"}
    assert times_in(write_pack(tmp_path, [clip("part", 20, 26, duration=200)], videos, recipe=recipe), "part") == [
        10,
        11,
        12,
    ]
    with pytest.raises(MimicapError, match="Give the backbone a `rate`"):
        write_pack(tmp_path, [clip("part", 20, 26)], videos, recipe=recipe)


def test_a_cut_off_pack_is_refused(write_pack, tmp_path):
    pack = write_pack(tmp_path, [clip("whole")], CLOCK)
    (pack / "vectors.f16").write_bytes(b"short")
    with pytest.raises(MimicapError, match="not the size"):
        Pack(pack)


def test_videos_are_matched_by_the_names_that_people_have():
    wanted = ["v_abc", "v_v_def", "v_def", "v_x-v_y", "video0", "video1", "v_gone"]
    present = ["abc", "v_def", "x-v_y", "vid1", "vid2"]
    assert match_videos(wanted, present) == {
        "v_abc": "abc",
        "v_def": "v_def",
        "v_x-v_y": "x-v_y",
        "video0": "vid1",
        "video1": "vid2",
    }
