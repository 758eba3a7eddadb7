"""An excerpt is reached without decoding the rest, and its frames are those that reading forwards gives."""

import math
import os

import av
import numpy as np
import pytest

from mimicap.pipeline.video.sampling import Windows

WHOLE, EVERY_FRAME = (0, math.inf), Windows()
SLOW = {"rate": 2, "size": (32, 32)}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("a.mkv", {}),
        ("a.ts", {}),
        ("a.flv", {}),
        ("a.avi", {}),
        ("fragments.mp4", {"mux": {"movflags": "frag_keyframe+empty_moov"}}),
        ("no_index.mkv", {"mux": {"live": "1"}}),
        ("open_gop.avi", {"codec": "mpeg4", "max_b_frames": 2}),
        ("open_gop.ts", {"codec": "mpeg2video", "max_b_frames": 2}),
        ("open_gop.mp4", {"codec": "mpeg4", "max_b_frames": 2}),
        ("a.wmv", {"codec": "wmv2"}),
    ],
)
def test_a_seek_lands_on_the_right_frame(video, decode, tmp_path, name, settings):
    path = video(tmp_path / name, 150, gop_size=12, **settings)
    for start in 0, 1.2, 3.44, 5.4:
        found = decode(path, EVERY_FRAME, part=(start, start + 0.6))
        assert (found.decoder, found.problem) == ("seeking", None)
        assert found.numbers == list(range(round(start * 25), 15 + round(start * 25)))
        assert found.times == pytest.approx(start + np.arange(15) / 25, abs=0.002)


def test_a_file_that_cannot_be_sought_in_is_read_forwards(video, decode, tmp_path):
    parts = [video(tmp_path / "a.ts", gop_size=10), video(tmp_path / "b.ts", gop_size=10)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    for path in tmp_path / "joined.ts", video(tmp_path / "raw.h264", 100, gop_size=10):
        found = decode(path, EVERY_FRAME, part=(3, 3.2))
        assert (found.decoder, [number % 50 for number in found.numbers]) == ("pyav", [25, 26, 27, 28, 29])


def test_of_a_long_video_only_key_frames_are_decoded(video, decode, tmp_path):
    path = video(tmp_path / "a.mp4", 600, codec="mpeg4", gop_size=10, max_b_frames=0, **SLOW)
    with av.open(str(path)) as container:
        packets = [(packet.pos, packet.size, packet.is_keyframe) for packet in container.demux() if packet.size]
    data = bytearray(path.read_bytes())
    for start, size, _ in (packet for packet in packets if not packet[2]):
        data[start : start + size] = bytes(size)
    path.write_bytes(data)
    assert decode(path).problem
    found = decode(path, part=WHOLE, enough=12)
    assert (found.problem, found.duration) == (None, 300)
    assert found.times == [number / 2 for number in found.numbers]
    assert found.times == pytest.approx(12.5 + 25 * np.arange(12), abs=2.5)


def test_a_long_excerpt_without_key_frames_is_still_covered(video, decode, tmp_path):
    path = video(tmp_path / "a.mkv", 240, gop_size=1000, options={"x264-params": "scenecut=0"}, **SLOW)
    assert decode(path, part=(20, 100), enough=4).numbers == [60, 100, 140, 180]


def test_a_short_whole_video_gives_what_the_workflow_takes(video, decode, tmp_path):
    path = video(tmp_path / "a.mp4", gop_size=5)
    np.testing.assert_array_equal(decode(path, part=WHOLE, enough=2).frames, decode(path).frames)


def test_excerpts_at_the_edges(video, decode, tmp_path):
    slides = video(tmp_path / "slides.mkv", [0, 250, 500], max_b_frames=0)
    assert decode(slides, part=(12, 15)).numbers == [250]
    path = video(tmp_path / "a.mp4", 100, gop_size=10, max_b_frames=0, mux={"movflags": "faststart"})
    assert decode(path, part=(3.7, 99)).numbers == [93]
    assert decode(path, part=(4, 5)).problem == "it has no frame from 4 s on, as it is 4 s long"
    with av.open(str(path)) as container:
        os.truncate(path, [packet.pos for packet in container.demux()][60])
    assert decode(path, part=(1, 2)).problem is None
    assert decode(path, part=(1, 3)).problem == "it ends after 2.4 of the 4.0 s in its header"
