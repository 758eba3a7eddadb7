"""Draw a demo scene as a tiny video."""

import math
import random
from pathlib import Path

import av
from PIL import Image, ImageDraw

from mimicap.pipeline.datasets.demo_scenes import COLOURS, DIRECTIONS, Scene

SIZE, FRAMES, RATE = 128, 16, 12
TRAVEL = 32  # pixels, from the first frame to the last
# A shape starts only this far behind the centre, so that where it is also hints at where it is going.
RUN_UP = 5
OVERSAMPLING = 2  # Pillow does not smooth edges, so frames are drawn larger and shrunk

# The first corner's angle in degrees, and each corner's distance from the centre as a share of the radius.
_POLYGONS = {
    "ball": (0, [0.85] * 48),
    "box": (45, [1.05] * 4),
    "triangle": (-90, [1.1] * 3),
    "star": (-90, [1.1, 0.45] * 5),
}


def write_video(path: Path, scene: Scene, rng: random.Random) -> None:
    """`rng` varies what the captions do not mention: the background, the shape's size and its lane."""
    grey = rng.randint(20, 60)
    background = tuple(grey + rng.randint(-3, 3) for _ in range(3))
    radius = rng.uniform(32, 38)
    x, y = (SIZE / 2 + rng.uniform(-3, 3) for _ in range(2))
    step_x, step_y = DIRECTIONS[scene.direction]
    with av.open(path, "w") as container:
        # One thread, so that the bytes do not depend on the number of cores.
        stream = container.add_stream("libx264", RATE, {"crf": "18", "preset": "veryfast", "threads": "1"})
        stream.width = stream.height = SIZE
        for frame in range(FRAMES):
            gone = TRAVEL * frame / (FRAMES - 1) - RUN_UP
            corners = _corners(scene.shape, x + step_x * gone, y + step_y * gone, radius)
            image = Image.new("RGB", (SIZE * OVERSAMPLING,) * 2, background)
            ImageDraw.Draw(image).polygon(corners, COLOURS[scene.colour])
            container.mux(stream.encode(av.VideoFrame.from_image(image.reduce(OVERSAMPLING))))
        container.mux(stream.encode())


def _corners(shape: str, x: float, y: float, radius: float) -> list[tuple[float, float]]:
    first, shares = _POLYGONS[shape]
    corners = []
    for number, share in enumerate(shares):
        angle, reach = math.radians(first + 360 * number / len(shares)), radius * share
        corners.append((OVERSAMPLING * (x + reach * math.cos(angle)), OVERSAMPLING * (y + reach * math.sin(angle))))
    return corners
