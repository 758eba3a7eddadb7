"""Name a chart's points and lines in place, each label as near as it can be without covering anything."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Bbox

# From a point to its label, in printer's points, nearest first. All slant, or a leader would pass for an interval.
OFFSETS = [
    (reach * math.cos(math.radians(angle)), reach * math.sin(math.radians(angle)))
    for reach in (13, 20, 28, 40, 56, 76)
    for angle in (35, -35, 145, -145, 65, -65, 115, -115)
]
MARKER_RADIUS, MARGIN = 4, 1.5


class Label(NamedTuple):
    text: str
    colour: str
    # Where its leader may end, in the chart's units: at a point, or at any of several places on a line.
    anchors: Sequence[tuple[float, float]]


class Place(NamedTuple):
    """A label's box and its leader's ends, in pixels."""

    box: Bbox
    start: np.ndarray
    end: np.ndarray


def place_labels(axes: Axes, labels: Sequence[Label], strokes: Sequence[Bbox]) -> None:
    """`strokes` are the bars and lines to keep clear of, in the chart's units. The layout must be final."""
    pixels = axes.figure.dpi / 72
    markers = [
        Bbox([axes.transData.transform(label.anchors[0])] * 2).padded(MARKER_RADIUS * pixels)
        for label in labels
        if len(label.anchors) == 1
    ]
    drawn = [stroke.transformed(axes.transData) for stroke in strokes]
    boxes: list[Bbox] = []
    leaders: list[Path] = []

    def faults(place: Place) -> int:
        """Unreadable text is the worst, and then a leader that could be taken for another's."""
        box, leader = place.box, Path([place.start, place.end])
        if axes.bbox.count_contains(box.corners()) < 4 or box.count_overlaps(boxes):
            return 1000
        crossed = sum(other.intersects_bbox(box) for other in leaders) + sum(map(leader.intersects_bbox, boxes))
        passed = sum(leader.intersects_bbox(marker) and not marker.contains(*place.start) for marker in markers)
        tangled = sum(leader.intersects_path(other, filled=False) for other in leaders)
        return 10 * (box.count_overlaps(markers) + crossed) + 3 * box.count_overlaps(drawn) + passed + tangled

    to_data = axes.transData.inverted().transform
    # The most crowded choose first.
    for label in sorted(labels, key=lambda label: -_neighbours(axes, label, markers)):
        ink = to_hex(0.65 * np.array(to_rgb(label.colour)))  # dark enough to read
        note = axes.text(0, 0, label.text, color=ink, fontsize=9, ha="center", va="center", parse_math=False)
        size = np.array(note.get_window_extent().padded(MARGIN * pixels).size)
        starts = axes.transData.transform(label.anchors)
        places = [_place(start, pixels * np.array(offset), size) for offset in OFFSETS for start in starts]
        box, start, end = next((place for place in places if not faults(place)), None) or min(places, key=faults)
        boxes.append(box)
        leaders.append(Path([start, end]))
        note.set_position(tuple(to_data(box.corners().mean(axis=0))))
        axes.plot(*to_data([start, end]).T, color=label.colour, lw=0.6, zorder=1, scalex=False, scaley=False)


def _place(start: np.ndarray, offset: np.ndarray, size: np.ndarray) -> Place:
    """The leader meets the label's nearer side, a quarter of the way along it."""
    centre = start + offset + np.sign(offset) * size * (0.5, 0.25)
    return Place(Bbox([centre - size / 2, centre + size / 2]), start, start + offset)


def _neighbours(axes: Axes, label: Label, markers: Sequence[Bbox]) -> int:
    return Bbox([axes.transData.transform(label.anchors[0])] * 2).padded(30).count_overlaps(markers)
