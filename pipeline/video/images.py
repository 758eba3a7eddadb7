"""Still images, and folders that hold a video's frames."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mimicap.pipeline.video.sampling import Crop, Frame

# Pillow cannot read the last two. They are listed so that a phone's photos get an error, and are not passed over.
IMAGE_SUFFIXES = frozenset({".avif", ".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif"})
FEWEST_FRAMES = 4
THUMBNAIL = Crop(16, 16, squash=True)
# Thumbnails of neighbouring frames differ by less than this on average, of 255, and those of unrelated photos by more.
ALIKE = 32


class BadImage(Exception):
    """The message says why, and names no file."""


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir()


def in_order(names: Iterable[str]) -> list[str]:
    """The names of images, with 2.jpg before 10.jpg."""
    images = (name for name in names if Path(name).suffix.lower() in IMAGE_SUFFIXES and not name.startswith("."))
    return sorted(images, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))


def are_frames(folder: Path, names: list[str]) -> bool:
    """Whether these images, in order, differ in name only by a number, and neighbours look alike."""
    if len(names) < FEWEST_FRAMES or len({re.sub(r"\d+", "0", name) for name in names}) > 1:
        return False
    pairs = list(pairwise(names))
    differences = []
    try:
        for quarter in 1, 2, 3:
            one, other = (read_image(folder / name, THUMBNAIL) for name in pairs[len(pairs) * quarter // 4])
            differences.append(np.abs(one.astype(int) - other).mean())
    except BadImage:
        return False
    return bool(np.median(differences) < ALIKE)


def frames(path: Path, crop: Crop, fps: float) -> Iterator[Frame]:
    """An image's one frame, or a folder's. A file is opened only if its pixels are asked for."""
    if not path.is_dir():
        yield Frame(0.0, 1 / fps, partial(read_image, path, crop))
        return
    for number, name in enumerate(in_order(file.name for file in path.iterdir())):
        yield Frame(number / fps, 1 / fps, partial(_read_frame, path / name, crop))


def read_image(path: Path, crop: Crop) -> np.ndarray:
    """Upright RGB, on white where it is transparent."""
    if not path.is_file():
        raise BadImage("it is not a regular file")
    try:
        with Image.open(path) as stored:
            stored.draft(None, (2 * crop.scaled, 2 * crop.scaled))  # a large JPEG decodes at a fraction of its size
            image = ImageOps.exif_transpose(stored)
    except UnidentifiedImageError as error:
        raise BadImage("it is not an image, or not of a kind that can be read. Convert it to JPEG") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadImage(f"it cannot be read as an image ({getattr(error, 'strerror', None) or error})") from error
    if image.mode.startswith("I;16"):  # Pillow would clip these shades, and not scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    scaled = image.convert("RGB").resize(crop.scaled_shape(*image.size), Image.Resampling.BILINEAR)
    return crop.centre(np.asarray(scaled))


def _read_frame(path: Path, crop: Crop) -> np.ndarray:
    try:
        return read_image(path, crop)
    except BadImage as error:
        raise BadImage(f"its frame {path.name}: {error}") from error
