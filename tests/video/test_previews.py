import io

import numpy as np
import pytest
from PIL import Image

from mimicap.pipeline.report.previews import as_webp, frames_of


@pytest.mark.parametrize("size", [(64, 64), (160, 90), (40, 90)])
def test_a_time_range_is_shown_whole_between_black_bars(tmp_path, video, size):
    """A square video comes out 72 wide, at which decord gives four channels."""
    video(tmp_path / "a.mp4", 75, size=size, draw=lambda n, w, h: np.full((h, w, 3), (200, n * 3, 40), np.uint8))
    clips = [{"clip_id": name, "video_id": name, "start": 1, "end": 2} for name in ("a", "absent")]
    ((clip, frames),) = frames_of(clips, tmp_path, 128, 3, 1)
    assert (clip, frames.shape) == ("a", (3, 72, 128, 3))
    np.testing.assert_allclose(frames[:, 36, 64], [(200, n * 3, 40) for n in (25, 34, 42)], atol=6)
    assert frames[0].any(2).sum() == 72 * round(72 * size[0] / size[1])
    assert Image.open(io.BytesIO(as_webp(list(frames)))).n_frames == 3
