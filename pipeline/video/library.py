"""Find what there is to caption under a path: videos, still images, and folders of frames.

Unlike a dataset's videos, these have no ids, so two of them may have one name.
"""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.video.excerpt import FRAME_RATE
from mimicap.pipeline.video.images import are_frames, in_order
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES, VideoFile

log = logging.getLogger(__name__)


def find_media(path: Path, images: str = "auto") -> Iterator[VideoFile | tuple[Path, str]]:
    """Each thing found, or a path and what is wrong with it.

    `images` says whether a folder's are `stills`, or one video's `frames`. With `auto` they are looked at to tell,
    and are passed over if there are videos too, since they are then likely to be thumbnails.
    """
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where a folder may not be entered)
        yield path, "there is no such file or folder. Check the path."
        return
    if not path.is_dir():
        yield _describe(path.parent, path)
        return
    faults: list[OSError] = []
    listed = dict(_walk(path, faults))
    for fault in faults:
        yield Path(fault.filename), f"this folder cannot be read ({fault.strerror})."
    found = [folder / name for folder, names in listed.items() for name in names if _is_video(name)]
    found.sort(key=lambda file: (file.stem, file))
    pictures = {folder: ordered for folder, names in listed.items() if (ordered := in_order(names))}
    if found and images == "auto":
        if count := sum(map(len, pictures.values())):
            log.info(
                f"note: {printable(str(path))}: images beside videos are left out ({count:,}). "
                "`--images stills` or `--images frames` takes them."
            )
    else:
        found += _stills_and_frames(pictures, images)
    if not found and not faults:
        yield (
            path,
            (
                "it holds no videos (.mp4, .mkv, .webm, .avi and the like) and no images. "
                "Check the path, or name the files themselves if they have another suffix."
            ),
        )
    yield from (_describe(path, file) for file in found)


def _stills_and_frames(pictures: dict[Path, list[str]], images: str) -> list[Path]:
    if images == "auto":
        videos = {folder for folder, names in pictures.items() if are_frames(folder, names)}
        if videos:
            others = f" ({len(videos):,} folders are so)" if len(videos) > 1 else ""
            log.warning(
                f"note: {printable(str(min(videos)))}: its images are taken as one video's frames{others}. "
                f"`--fps` gives their rate, if it is not {FRAME_RATE:g}. `--images stills` captions each image."
            )
    else:
        videos = set(pictures) if images == "frames" else set()
    found = []
    for folder, names in pictures.items():
        found += [folder] if folder in videos else [folder / name for name in names]
    return found


def _walk(top: Path, faults: list[OSError]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder and its files' names. What is hidden is passed over."""
    seen = set()
    for folder, below, names in os.walk(top, onerror=faults.append, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # a link may lead back to a parent
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(name for name in below if not name.startswith("."))
        yield Path(folder), [name for name in names if not name.startswith(".")]


def _is_video(name: str) -> bool:
    return Path(name).suffix.lower() in VIDEO_SUFFIXES


def _describe(top: Path, path: Path) -> VideoFile | tuple[Path, str]:
    """Its `name` is its path below `top`."""
    try:
        file = VideoFile.at(path)
    except MimicapError:
        return path, "its name is not UTF-8. Rename it."
    return file if path == top else file._replace(folder=top, name=str(path.relative_to(top)))
