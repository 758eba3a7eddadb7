import math

import numpy as np
import pytest

from mimicap.pipeline.drafting.frames import Clip, choose_frames, read_frames
from mimicap.pipeline.video.sampling import Pace
from mimicap.pipeline.video.scan import VideoFile


@pytest.fixture(scope="module")
def video(footage, tmp_path_factory):
    """Twelve seconds at four frames a second, with black bars above and below."""
    frames = [np.pad(footage.striped(number), [(8, 8), (0, 0), (0, 0)]) for number in range(48)]
    return VideoFile.at(footage.write(tmp_path_factory.mktemp("videos") / "stripes.mkv", frames))


def test_each_clip_gives_whole_frames_from_the_middles_of_its_parts(video, footage, tmp_path):
    (tmp_path / "broken.mp4").write_text("not a video")
    broken = Clip(VideoFile.at(tmp_path / "broken.mp4"))
    clips = [Clip(video), broken, Clip(video, 6, 9), Clip(video, 2.05, 2.1), Clip(video, 20, 30)]
    seen = {each.clip: each for each in read_frames(clips, 3, 96)}
    numbers = [[footage.number(frame) for frame in seen[clip].frames] for clip in clips]
    assert numbers[0] == pytest.approx([8, 24, 40], abs=3)
    assert numbers[2] == pytest.approx([26, 30, 34], abs=1)
    assert numbers[3] == [9]
    assert numbers[1] == numbers[4] == []
    assert seen[clips[0]].frames[0].shape == (48, 96, 3)
    assert seen[clips[0]].problem is None
    assert seen[broken].problem
    assert seen[clips[4]].problem == "it has no frame from 20 s on, as it is 12 s long"


def test_a_clips_frames_do_not_depend_on_its_neighbours(video):
    clip = Clip(video, 1, 11)
    (alone,) = read_frames([clip], 2, 96)
    *_, among = read_frames([Clip(video), Clip(video, 2, 4), Clip(video, 7.2, 9), clip], 2, 96)
    np.testing.assert_array_equal(alone.frames, among.frames)


@pytest.mark.parametrize("kind", ["black", "title", "blurred"])
def test_an_unclear_frame_gives_way_to_its_neighbour(footage, kind):
    frames = [footage.striped(number) for number in range(5)]
    if kind == "blurred":
        frames[2][...] = np.linspace(60, 220, 96)[:, None]
    else:
        frames[2][4 if kind == "title" else 0 :] = 0
    (chosen,) = choose_frames(range(5), frames, 1)
    assert chosen is frames[1]


def test_a_clip_that_is_all_black_still_gives_frames(footage, tmp_path):
    path = footage.write(tmp_path / "night.mkv", [np.zeros((48, 64, 3), np.uint8)] * 4)
    (seen,) = read_frames([Clip(VideoFile.at(path))], 2, 64)
    assert len(seen.frames) == 2


def test_an_hour_of_unknown_length_is_covered_by_few_frames():
    pace = Pace(0, math.inf, 12)
    taken = [time for time in np.arange(0, 3600, 0.04) if pace.takes(time)]
    assert len(taken) < 9 * 12
    assert np.diff([*taken, 3600]).max() <= 3600 / 12
