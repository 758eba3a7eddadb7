"""Split a video at its cuts, which PySceneDetect finds in the frames that our decoders give."""

import logging
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.excerpt import FRAME_RATE, Excerpt
from mimicap.pipeline.video.sampling import Crop, Frame, Pictures, Sampling

log = logging.getLogger(__name__)
SMALL_PICTURE = Crop(128, 128, squash=True)
# A scene shorter than this many seconds, such as a flash, joins its neighbour.
SHORTEST_SCENE = 1.0
# A file of more bytes than this takes so long to go through that silence would look like a hang.
LARGE_FILE = 50_000_000


class Cuts(Sampling):
    """The time of the first frame, and of each frame that follows a cut."""

    def pick(self, frames: Iterable[Frame]) -> Pictures:
        from scenedetect import AdaptiveDetector, FrameTimecode  # with OpenCV, so only in the decoder's process

        detector, times = AdaptiveDetector(min_scene_len=0), []
        for number, frame in enumerate(frames):
            times.append(frame.time)
            pixels = frame.pixels()
            if not number:
                yield frame.time, pixels
            # Its timecodes only count frames here, since the rate may vary. It reads BGR.
            for cut in detector.process_frame(FrameTimecode(number, FRAME_RATE), pixels[..., ::-1].copy()):
                yield times[cut.frame_num], pixels

    def describe(self) -> dict[str, Any]:
        return {"cuts": "adaptive"}


def find_scenes(excerpt: Excerpt, decoders: Decoders) -> tuple[list[Excerpt], str | None]:
    """Its scenes, end to end, and the problem that was met. There are none if it cannot be read."""
    if excerpt.video.size > LARGE_FILE:
        log.info(f"{printable(str(excerpt.video.path))}: finding its cuts, for which every frame is decoded")
    (decoded,) = (each.decoded for each in decoders.decode_excerpts([excerpt], SMALL_PICTURE, lambda _: Cuts()))
    starts, end = decoded.times[:1], min(excerpt.end, decoded.duration)
    for cut in decoded.times[1:]:
        if min(cut - starts[-1], end - cut) >= SHORTEST_SCENE:
            starts.append(cut)
    # The last keeps the excerpt's own end, so that it is the one to report a file that is cut off.
    return [excerpt._replace(start=a, end=b) for a, b in pairwise([*starts, excerpt.end])], decoded.problem
