"""Sound videos of many kinds give the right frames at the right times."""

import struct
from fractions import Fraction

import numpy as np
import pytest

from mimicap.pipeline.video.sampling import Crop, Seeded, Windows

FIRST_OF_EACH_THIRD = [0, 9, 17, 25, 34, 42]  # of two seconds at 25 frames a second


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("h264.mp4", {}),
        ("b_frames.avi", {}),
        ("no_timestamps.h264", {}),
        ("fragments.mp4", {"mux": {"movflags": "frag_keyframe+empty_moov"}}),
        ("hevc.mkv", {"codec": "libx265", "size": (64, 64)}),
        ("vp9.webm", {"codec": "libvpx-vp9"}),
        ("xvid.avi", {"codec": "mpeg4", "max_b_frames": 2}),
        ("dvd.mpg", {"codec": "mpeg2video"}),
        ("windows.wmv", {"codec": "wmv2"}),
        ("full_range.mov", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("ten_bits.mp4", {"pixels": "yuv420p10le"}),
        ("grey.mkv", {"codec": "ffv1", "pixels": "gray"}),
        ("alpha.mkv", {"codec": "ffv1", "pixels": "bgra"}),
        ("odd_size.mp4", {"pixels": "yuv444p", "size": (33, 17)}),
        ("-concat:é v_1.mp4", {}),
    ],
)
def test_codecs_and_pixel_formats(video, decode, tmp_path, name, settings):
    found = decode(video(tmp_path / name, **settings))
    assert (found.problem, found.numbers) == (None, FIRST_OF_EACH_THIRD)
    assert found.times == pytest.approx([number / 25 for number in FIRST_OF_EACH_THIRD])
    assert found.duration == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("av1.mp4", {"codec": "libsvtav1", "size": (64, 64)}),
        ("animated.gif", {"codec": "gif", "pixels": "rgb8"}),
    ],
)
def test_pyav_takes_what_decord_cannot(video, decode, tmp_path, name, settings):
    found = decode(video(tmp_path / name, **settings))
    assert (found.problem, found.decoder, found.numbers) == (None, "pyav", FIRST_OF_EACH_THIRD)


@pytest.mark.parametrize("interval", [1, 2, 9, 10, 250])
def test_key_frames_do_not_shift_what_is_read(video, decode, tmp_path, interval):
    found = decode(video(tmp_path / "a.mp4", frames=300, rate=30, gop_size=interval))
    assert (found.decoder, found.numbers) == ("decord", list(range(0, 300, 10)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_variable_rate_is_sampled_by_time(video, decode, tmp_path, name):
    found = decode(video(tmp_path / name, [*range(20), 24, 26, 60, 61, 75], max_b_frames=0))
    assert found.numbers == [0, 9, 17, 26, 60, 75]
    assert found.times == pytest.approx([number / 25 for number in found.numbers])


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4"])
def test_time_counts_from_a_late_first_timestamp(video, decode, tmp_path, name):
    found = decode(video(tmp_path / name, range(125, 175)))
    assert (found.problem, found.numbers) == (None, [125 + number for number in FIRST_OF_EACH_THIRD])
    assert found.times[:2] == [0, 0.36]


def test_frames_that_an_edit_list_hides_are_not_used(video, decode, tmp_path):
    found = decode(video(tmp_path / "trimmed.mp4", range(-12, 50)))
    assert (found.problem, found.numbers) == (None, FIRST_OF_EACH_THIRD)


def test_joined_broadcasts_keep_counting_though_size_and_clock_change(video, decode, tmp_path):
    parts = [video(tmp_path / "a.ts"), video(tmp_path / "b.ts", size=(96, 96))]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert decode(tmp_path / "joined.ts").numbers == FIRST_OF_EACH_THIRD * 2


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_every_frame_of_a_video_at_the_sampling_rate_is_used(video, decode, tmp_path, name):
    assert decode(video(tmp_path / name, frames=7, rate=3)).numbers == list(range(7))


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda frame: np.rot90(frame, -1)),  # a phone held upright
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda frame: np.rot90(frame, 2)),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_turned_and_mirrored_videos_come_upright(scenery, decode, tmp_path, matrix, shown):
    plain = scenery(tmp_path / "plain.mp4", frames=1, size=(128, 64), pixels="yuv444p")
    data, (a, b, c, d) = bytearray(plain.read_bytes()), (entry << 16 for entry in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    (tmp_path / "turned.mp4").write_bytes(data)
    expected, found = (decode(tmp_path / name, crop=Crop(32, 32)).frames[0] for name in (plain, "turned.mp4"))
    assert np.abs(found.astype(int) - shown(expected)).mean() < 2


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_pixels_that_are_not_square_are_stretched_before_the_crop(video, decode, tmp_path, name):
    def middle_half_white(number, width, height):
        return np.pad(np.full((height, width // 2, 3), 255, np.uint8), [(0, 0), (width // 4,) * 2, (0, 0)])

    path = video(tmp_path / name, 1, size=(64, 64), draw=middle_half_white, sample_aspect_ratio=Fraction(2))
    assert decode(path, crop=Crop(32, 30)).frames.min() > 230


@pytest.mark.parametrize(("name", "decoder"), [("a.mp4", "decord"), ("a.avi", "pyav")])
@pytest.mark.parametrize("colorspace", [1, 5], ids=["bt709", "bt601"])
def test_colours_follow_the_file_s_matrix(video, decode, tmp_path, name, decoder, colorspace):
    def green(number, width, height):
        return np.full((height, width, 3), (30, 200, 60), np.uint8)

    found = decode(video(tmp_path / name, 3, draw=green, colorspace=colorspace))
    assert found.decoder == decoder
    assert found.frames[0, 16, 16] == pytest.approx(np.array([30.0, 200, 60]), abs=4)


def test_4k(video, decode, tmp_path):
    found = decode(video(tmp_path / "a.mp4", [5], size=(3840, 2160)))
    assert (found.problem, found.numbers) == (None, [5])


@pytest.mark.slow
def test_an_hour_long_video_is_timed_rightly_to_its_end(video, decode, tmp_path):
    found = decode(video(tmp_path / "a.mp4", frames=6 * 3600, rate=6, size=(32, 32)))
    assert (found.problem, found.numbers) == (None, list(range(0, 6 * 3600, 2)))
    assert found.times[-1] == pytest.approx(3600 - 1 / 3, abs=0.001)


def test_windows_are_timed_at_their_centres():
    assert Windows().inputs(range(39)) == [(0, 7.5), (8, 15.5), (16, 23.5)]
    assert Windows().inputs([0.0, 0.1, 0.2]) == [(0, 0.1)]
    assert Windows().inputs([]) == []


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_each_segment_gets_four_of_its_own_frames(video, decode, tmp_path, name):
    path = video(tmp_path / name, frames=100)
    found = decode(path, Seeded(1, {"a": [(0, 1), (3, 3.16)]}))
    assert len(found.numbers) == 8
    assert max(found.numbers[:4]) < 25
    assert found.numbers[4:] == [75, 76, 77, 78]
    assert found.times == pytest.approx([number / 25 for number in found.numbers])
    # The draw follows the seed, and no other segment.
    assert decode(path, Seeded(1, {"a": [(0, 1)]})).numbers == found.numbers[:4]
    assert decode(path, Seeded(2, {"a": [(0, 1)]})).numbers != found.numbers[:4]


def test_a_segment_without_frames_takes_the_nearest(video, decode, tmp_path):
    assert decode(video(tmp_path / "a.mp4"), Seeded(0, {"a": [(9, 10)]})).numbers == [46, 47, 48, 49]


def test_a_video_without_segments_is_drawn_from_whole(video, decode, tmp_path):
    path = video(tmp_path / "a.mp4", frames=8)
    draws = [decode(path, Seeded(seed)).numbers for seed in range(10)]
    assert {len(set(draw)) for draw in draws} == {4}
    assert set().union(*draws) == set(range(8))
    assert decode(video(tmp_path / "b.mp4", frames=2), Seeded(0)).numbers == [0, 1]
