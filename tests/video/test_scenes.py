import math

import numpy as np
import pytest

from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.scan import VideoFile
from mimicap.pipeline.video.scenes import find_scenes


def film(number, width, height):
    """Three pans, cut at frames 50 and 110, with a flash at frame 125."""
    if number == 125:
        return np.full((height, width, 3), 255, np.uint8)
    tint = (1, 0.2, 0.2) if number < 50 else (0.2, 0.6, 0.1) if number < 110 else (0.3, 0.3, 1)
    waves = 150 + 90 * np.sin((np.arange(width) + number) / 9)
    return (np.ones((height, 1, 1)) * waves[:, None] * tint).astype(np.uint8)


@pytest.mark.parametrize(
    ("name", "frames", "part", "edges"),
    [
        ("a.mp4", 170, (), [0, 2, 4.4, math.inf]),
        ("a.avi", 170, (), [0, 2, 4.4, math.inf]),
        ("variable_rate.mkv", [*range(0, 50, 2), *range(50, 170)], (), [0, 2, 4.4, math.inf]),
        ("part.mp4", 170, (1.6, 6), [1.6, 4.4, 6]),
        ("one_scene.mp4", 50, (), [0, math.inf]),
    ],
)
def test_scenes_run_from_cut_to_cut(video, pool, tmp_path, name, frames, part, edges):
    path = video(tmp_path / name, frames, draw=film)
    scenes, problem = find_scenes(Excerpt(VideoFile.at(path), *part), pool)
    assert problem is None
    assert [scene.start for scene in scenes] == pytest.approx(edges[:-1])
    assert [scene.end for scene in scenes] == pytest.approx(edges[1:])
