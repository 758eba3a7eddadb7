"""What a demo video can show. The names are the very words that its captions use."""

from typing import NamedTuple

COLOURS = {
    "red": (235, 35, 35),
    "green": (35, 200, 55),
    "blue": (45, 85, 255),
    "yellow": (250, 225, 35),
    "white": (245, 245, 245),
}
SHAPES = ("ball", "box", "triangle", "star")
# The edge that the shape moves towards, and its step as (x, y).
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}


class Scene(NamedTuple):
    colour: str
    shape: str
    direction: str
