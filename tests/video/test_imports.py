import h5py
import numpy as np
import pytest

from mimicap import MimicapError
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.features.imports import import_shard, imported_fingerprints, imported_ids
from mimicap.pipeline.video.scan import shard_of

ROWS = np.arange(24, dtype=np.float32).reshape(4, 6)


@pytest.fixture
def imported(stored, tmp_path):
    def run(source, shard=0, shards=1, rate=None):
        outputs = tmp_path / "features.parquet", tmp_path / "status.parquet"
        import_shard(source, shard, shards, Imported(kind="imported", path=str(source), rate=rate), *outputs)
        return stored(*outputs)

    return run


def test_npy_rows_are_spread_over_the_video(imported, tmp_path):
    np.save(tmp_path / "-x_27_31.avi.npy", ROWS)
    np.save(tmp_path / "clip.v2.npy", ROWS[1].astype(">f8"))
    found = imported(tmp_path)
    assert found.ids == ["-x_27_31"] * 4 + ["clip.v2"]
    assert found.times == [0.125, 0.375, 0.625, 0.875, 0.5]
    assert np.array_equal(found.vectors, [*ROWS, ROWS[1]])
    assert (found.recipe["shape"], found.recipe["time"]) == ([6], "fraction")


def test_hdf5_datasets_and_groups_with_a_rate(imported, tmp_path):
    with h5py.File(tmp_path / "f.hdf5", "w") as file:
        file["vid1"], file["v_a/c3d_features"] = ROWS[:2, :, None, None], ROWS
        file["two/a"], file["two/b"] = ROWS, ROWS
    found = imported(tmp_path / "f.hdf5", rate=2)
    assert imported_ids(tmp_path / "f.hdf5") == list(found.status) == ["two", "v_a", "vid1"]
    assert found.times == [0.25, 0.75, 1.25, 1.75, 0.25, 0.75]
    assert np.array_equal(found.vectors, [*ROWS, *ROWS[:2]])
    assert (found.recipe["time"], found.status["v_a"]["duration"]) == ("seconds", 2)
    assert found.status["two"]["status"] == "failed"


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (lambda path: np.save(path, ROWS[:, :5]), "its rows have shape [5], and the other videos' have [6]"),
        (lambda path: np.save(path, ROWS[:0]), "it holds no rows"),
        (lambda path: np.save(path, ROWS.astype(str)), "it holds no rows"),
        (lambda path: np.save(path, ROWS * np.nan), "it holds NaN"),
        (lambda path: np.save(path, ROWS * 1e4), "it holds NaN, or values past 65,504"),
        (lambda path: np.save(path, np.array([{"a": 1}])), "it is not a .npy file of numbers"),
        (lambda path: path.write_bytes(path.with_stem("b").read_bytes()[:-9]), "it is not a .npy file"),
        (lambda path: path.touch(), "it is not a .npy file"),
    ],
)
def test_a_bad_array_is_a_status_row(imported, tmp_path, write, reason):
    for name in "bc":
        np.save(tmp_path / name, ROWS)
    write(tmp_path / "a.npy")
    found = imported(tmp_path)
    assert set(found.ids) == {"b", "c"}
    assert found.status["a"]["status"] == "failed"
    assert found.status["a"]["reason"].startswith(reason)


def test_one_array_belongs_to_one_shard(imported, tmp_path):
    np.save(tmp_path / "a.npy", ROWS)
    before = imported_fingerprints(tmp_path, 3)
    np.save(tmp_path / "b.mp4.npy", ROWS)
    for shard, after in enumerate(imported_fingerprints(tmp_path, 3)):
        assert (after != before[shard]) == ("b" in imported(tmp_path, shard, 3).ids) == (shard == shard_of("b", 3))


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "there is nothing there"), ("f.h5", "not an HDF5 file"), (".", "no usable")],
)
def test_a_bad_source_is_refused(imported, tmp_path, name, message):
    (tmp_path / "f.h5").write_text("<html>Quota exceeded</html>")
    with pytest.raises(MimicapError, match=message):
        imported(tmp_path / name)


def test_a_published_file(imported, real_data):
    found = imported(real_data / "samples" / "msvd_npy")
    assert (set(found.ids), found.vectors.shape) == ({"0lh_UWF9ZP4_27_31"}, (80, 4096))
