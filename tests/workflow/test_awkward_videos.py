"""Videos as cameras and editors leave them, through the rule that extracts features."""

import shutil
import subprocess

import numpy as np
import pytest

from mimicap.pipeline.core import tables

PICTURE = "-f lavfi -i testsrc2=s=160x120:r=12:d=3"
SOUND = "-f lavfi -i sine=d=5"
COMMANDS = [
    f"-itsoffset 2 {PICTURE} {SOUND} -vsync passthrough late.mkv",
    f"{PICTURE} {SOUND} long_sound.wmv",
    f"-f lavfi -i smptebars=s=96x64:d=0.04 {PICTURE} -map 0 -map 1 -c:v:0 mjpeg -disposition:v 0 thumbnail.mkv",
    f"{PICTURE} plain.mkv",
    "-f lavfi -i testsrc2=s=320x240:r=12:d=2 -vf tinterlace=interleave_top -flags +ildct+ilme fields.mp4",
    "-i fields.mp4 -c copy -bsf:v h264_mp4toannexb same_fields.avi",
]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.long
def test_features_are_of_what_a_player_shows(folder):
    (folder / "videos").mkdir()
    for command in COMMANDS:
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *command.split()], cwd=folder / "videos", check=True)
    (folder / "captions.csv").write_text("video_id,caption\nplain,a test card\n")
    folder.add_tiny_inputs()
    folder.configure(datasets={"own": {"videos": "videos", "annotations": "captions.csv", "shards": 1}})
    folder.run("results/own/features/tiny/000.parquet")

    status = {
        row["video_id"]: row for row in tables.VIDEOS.read(folder / "results/own/status/tiny/000.parquet").to_pylist()
    }
    assert [row["status"] for row in status.values()] == ["ok"] * len(COMMANDS)
    rows = tables.FEATURES.read(folder / "results/own/features/tiny/000.parquet").to_pylist()
    times, vectors = (
        {name: np.array([row[key] for row in rows if row["video_id"] == name], float) for name in status}
        for key in ("time", "vector")
    )
    assert times["late"] == pytest.approx(2 + np.arange(9) / 3, abs=0.01)
    np.testing.assert_array_equal(vectors["fields"], vectors["same_fields"])
    assert np.linalg.norm(vectors["thumbnail"] - vectors["plain"]) < 0.05 * np.linalg.norm(vectors["plain"])
