import os
import subprocess
import sys
from collections import Counter

import pytest

from mimicap import MimicapError
from mimicap.pipeline.video.scan import fingerprints, gather, scan, shard_of


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")
    return folder


def test_ids_are_stems_and_only_videos_count(tmp_path):
    touch(tmp_path, "-a_b.mp4", "007.MKV", "val/é f.v2.webm", "notes.txt", "._007.mkv", ".trash/c.mp4", "mp4")
    (tmp_path / "val" / "loop").symlink_to(tmp_path)
    assert [(file.video_id, file.name) for file in scan(tmp_path)] == [
        ("-a_b", "-a_b.mp4"),
        ("007", "007.MKV"),
        ("é f.v2", "val/é f.v2.webm"),
    ]


def test_two_files_with_one_stem_are_refused(tmp_path):
    with pytest.raises(MimicapError, match=r"a\.mp4 and .*b/a\.mkv both have the id `a`"):
        scan(touch(tmp_path, "a.mp4", "b/a.mkv"))


def test_one_file_named_twice_is_one_video(tmp_path):
    assert len(gather([touch(tmp_path, "a.mp4"), tmp_path / "a.mp4"])) == 1


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(MimicapError, match="nowhere: this folder cannot be read"):
        scan(tmp_path / "nowhere")


def test_a_name_that_parquet_cannot_hold_is_refused(tmp_path):
    with pytest.raises(MimicapError, match="is not UTF-8"):
        scan(touch(tmp_path, os.fsdecode(b"caf\xe9.mp4")))


def test_shards_are_stable_and_even():
    assert shard_of("123456789", 1000) == 0xCBF43926 % 1000  # CRC-32's published check value
    sizes = Counter(shard_of(f"video{number}", 32) for number in range(10_000)).values()
    assert 250 < min(sizes) <= max(sizes) < 375


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "v3.mp4").unlink(),
        lambda folder: (folder / "v3.mp4").write_bytes(b"longer"),
        lambda folder: os.utime(folder / "v3.mp4", (0, 0)),
        lambda folder: touch(folder, "new.mp4"),
    ],
)
def test_one_video_changes_one_fingerprint(tmp_path, change):
    before = fingerprints(touch(tmp_path, *(f"v{number}.mp4" for number in range(40))), 8)
    change(tmp_path)
    assert sum(old != new for old, new in zip(before, fingerprints(tmp_path, 8), strict=True)) == 1


def test_a_moved_folder_changes_none(tmp_path):
    before = fingerprints(touch(tmp_path / "here", "a.mp4", "b/c.mp4"), 4)
    assert fingerprints((tmp_path / "here").rename(tmp_path / "there"), 4) == before


def test_what_the_snakefile_imports_is_light():
    code = (
        "import sys; from mimicap.pipeline.features import imports\n"
        "assert not {'torch', 'av', 'h5py'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
