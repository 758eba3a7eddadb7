"""Files with several tracks, and interlaced ones, give what a player shows."""

import os
from contextlib import ExitStack
from itertools import zip_longest

import av
import numpy as np
import pytest
from av.codec.context import Flags
from av.stream import Disposition

from mimicap.pipeline.video.sampling import Crop, Windows


def remux(path, *videos, delay=0, sound=0, marks=()):
    """Copy each video into a track that starts at `delay`, beside `sound` seconds of silence."""
    with ExitStack() as stack:
        out = stack.enter_context(av.open(str(path), "w", options={"movflags": "faststart"}))
        packets = []
        for video, mark in zip_longest(videos, marks, fillvalue=Disposition(0)):
            source = stack.enter_context(av.open(str(video))).streams.video[0]
            track = out.add_stream_from_template(source)
            track.disposition, shift = mark, round(delay / source.time_base) - source.start_time
            for packet in source.container.demux(source):
                if packet.size:
                    packet.stream, packet.pts, packet.dts = track, packet.pts + shift, packet.dts + shift
                    packets.append(packet)
        if sound:
            track = out.add_stream("aac", 22050, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 22050 * sound), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 22050, 0
            packets += [*track.encode(silence), *track.encode()]
        out.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv"])
@pytest.mark.parametrize("lead", [2, 20])
def test_a_picture_that_starts_after_the_sound_has_a_players_times(video, decode, tmp_path, name, lead):
    found = decode(remux(tmp_path / name, video(tmp_path / "picture.mp4"), delay=lead, sound=lead + 4), Windows())
    assert (found.problem, found.numbers) == (None, list(range(50)))
    assert found.times == pytest.approx(lead + np.arange(50) / 25, abs=0.1)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_codecs_delay_does_not_move_the_first_frame_from_zero(video, decode, tmp_path, name):
    found = decode(remux(tmp_path / name, video(tmp_path / "picture.mp4"), delay=0.08, sound=2))
    assert (found.times[:2], found.numbers[:2]) == ([0, 0.36], [0, 9])


def test_sound_that_outlasts_the_picture_is_no_damage(video, decode, tmp_path):
    found = decode(remux(tmp_path / "a.wmv", video(tmp_path / "picture.wmv", codec="wmv2"), sound=5))
    assert (found.problem, len(found.times)) == (None, 6)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_cut_off_file_with_a_late_picture_is_still_noticed(video, decode, tmp_path, name):
    path = remux(tmp_path / name, video(tmp_path / "picture.mp4", 100, max_b_frames=0), delay=3, sound=9)
    with av.open(str(path)) as container:
        offsets = [packet.pos for packet in container.demux(video=0)]
    os.truncate(path, offsets[50])
    assert decode(path).problem == "it ends after 5.0 of the 7.0 s in its header"


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
@pytest.mark.parametrize(
    ("other", "default", "first_shown"),
    [
        ({"frames": [100], "size": (32, 32)}, None, 0),
        ({"frames": [100], "size": (128, 96)}, 0, 0),
        ({"frames": range(100, 150), "size": (32, 32)}, 0, 100),
        ({"frames": range(100, 150), "size": (128, 96)}, 1, 0),
    ],
    ids=["thumbnail", "cover marked as the default", "small default", "large other"],
)
def test_the_main_track_is_chosen(video, decode, tmp_path, name, other, default, first_shown):
    tracks = video(tmp_path / "other.mp4", **other), video(tmp_path / "main.mp4")
    marks = [Disposition.default if index == default else Disposition(0) for index in range(2)]
    found = decode(remux(tmp_path / name, *tracks, marks=marks))
    assert (found.problem, len(found.numbers), found.numbers[0]) == (None, 6, first_shown)


def test_with_no_default_track_the_largest_is_chosen(video, decode, tmp_path):
    tracks = video(tmp_path / "small.mp4", range(100, 150), size=(32, 32)), video(tmp_path / "main.mp4")
    assert decode(remux(tmp_path / "a.mkv", *tracks)).numbers[0] == 0


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_interlaced_frames_are_scaled_whole(video, decode, tmp_path, name):
    def unlike_fields(number, width, height):
        frame = np.full((height, width, 3), (30, 200, 60), np.uint8)
        frame[::2] += 50
        return frame

    path = video(tmp_path / name, 2, size=(128, 128), draw=unlike_fields, colorspace=1, flags=Flags.interlaced_dct)
    with av.open(str(path)) as container:
        assert next(container.decode(video=0)).interlaced_frame
    found = decode(path, crop=Crop(32, 28))
    assert np.abs(found.frames[0] - np.array([55, 225, 85])).max() < 8
