"""Small pictures of clips, for people to look at."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.sampling import AtRate, Crop, choose_rows
from mimicap.pipeline.video.scan import scan

FPS = 3
STRIP_FRAMES, STRIP_WIDTH = 3, 128
# A report shows this many clips at most, which is all of MSR-VTT's test split.
MOST_CLIPS = 3000


@dataclass(frozen=True)
class Letterbox(Crop):
    """The whole picture, on black, `scaled` wide and `size` high."""

    def scaled_shape(self, width: float, height: float) -> tuple[int, int]:
        scale = min(self.scaled / width, self.size / height)
        return max(round(width * scale), 2), max(round(height * scale), 2)

    def centre(self, pixels: np.ndarray) -> np.ndarray:
        down, across = self.size - pixels.shape[0], self.scaled - pixels.shape[1]
        return np.pad(pixels, [(down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)])


def frames_of(
    clips: Sequence[Mapping[str, Any]], folder: Path, width: int, most: int, threads: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Each clip's id and up to `most` evenly spaced frames [frames, height, width, 3], if its video decodes."""
    files = {video.video_id: video for video in scan(folder)}
    matches, clips_of = match_videos({clip["video_id"] for clip in clips}, files), defaultdict(list)
    for clip in clips:
        if clip["video_id"] in matches:
            clips_of[matches[clip["video_id"]]].append(clip)
    box = Letterbox(width, width * 9 // 16)
    with closing(Decoders(threads)) as decoders:
        decoded = decoders.decode((files[name] for name in clips_of), box, AtRate(FPS))
        for spooled in progress(decoded, "videos", len(clips_of)):
            times = np.array(spooled.decoded.times)
            for clip in clips_of[spooled.video.video_id] if len(times) else []:
                rows = choose_rows(times, clip["start"], clip["end"], most)
                frames = np.empty((len(rows), 1, box.size, width, 3), np.uint8)
                for row, into in zip(rows.tolist(), frames, strict=True):
                    spooled.read(row, into)
                yield clip["clip_id"], frames[:, 0]


def as_webp(frames: Sequence[np.ndarray]) -> bytes:
    """A picture, or from several frames a loop."""
    first, *rest = map(Image.fromarray, frames)
    stream = io.BytesIO()
    first.save(stream, "WEBP", quality=50, save_all=bool(rest), append_images=rest, duration=1000 // FPS)
    return stream.getvalue()


def shown_clips(clips: Path) -> list[dict[str, Any]]:
    """The test clips that a report may show."""
    tested = {clip["clip_id"]: clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["split"] == "test"}
    return [tested[name] for name in sample_of(tested, MOST_CLIPS)]


def write_previews(clips: Path, folder: Path, previews: Path, threads: int = 1) -> None:
    """The stage: a strip of frames for each of `shown_clips`."""
    found = frames_of(shown_clips(clips), folder, STRIP_WIDTH, STRIP_FRAMES, threads)
    rows = [{"clip_id": clip, "image": as_webp([np.hstack(list(frames))])} for clip, frames in found]
    tables.PREVIEWS.write(previews, rows)
