"""Find each prediction's clip among the references, whose ids are often spelt another way, or by its times."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.predictions import Prediction
from mimicap.pipeline.datasets.table import clip_name
from mimicap.pipeline.metrics.metric import Item
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES

# The least intersection over union at which a predicted time range is taken for a reference's.
MIN_OVERLAP = 0.5

_PREFIX = re.compile(r"^(?:(?:video|vid)_?(?=\d+$)|v_)")
# A file's ending, or what pandas adds to a number in a column that has gaps.
_ENDING = re.compile(rf"({'|'.join(map(re.escape, sorted(VIDEO_SUFFIXES)))})$|(?<=\d)\.0$", re.IGNORECASE)


class Segment(NamedTuple):
    """A clip that is a part of a video. `other_id` is the file's own name for it, where that is not its id."""

    video: str
    start: float
    end: float
    other_id: str | None = None


class Matched(NamedTuple):
    items: list[Item]
    # Predictions' ids that have no references, and references' ids that have no prediction.
    unknown: list[str]
    unpredicted: list[str]
    # How many predictions were given to a segment whose times are not quite theirs.
    inexact: int = 0


def match(
    predictions: Iterable[Prediction], clips: Collection[str], segments: Mapping[str, Segment] | None = None
) -> Matched:
    """A prediction finds the clip of its id. One with times finds the segment of its video that it overlaps most."""
    index = ClipIndex(clips, segments or {})
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    unknown: dict[str, None] = {}
    items, inexact = [], 0
    for where, name, caption, exemplar, times in predictions:
        if times and (overlaps := index.overlaps(name, *times)):
            # Segments with the same times take one prediction each.
            clip = max(overlaps, key=lambda clip: (overlaps[clip], -counts[clip]))
            if overlaps[clip] < MIN_OVERLAP:
                unknown[clip_name(name, *times)] = None
                continue
            inexact += overlaps[clip] < 0.99
        elif not (found := index.find(name)):
            unknown[name] = None
            continue
        elif len(found) > 1:
            raise MimicapError(
                f"{where}: the id {name} could be {' or '.join(found[:3])}. Write it in full, or give its times."
            )
        elif (other := spellings.setdefault(clip := found[0], name)) != name:
            raise MimicapError(f"{where}: the ids {other} and {name} both find {clip}. Write them in one way.")
        items.append(Item(clip, counts[clip], exemplar, caption))
        counts[clip] += 1
    items.sort(key=lambda item: (item.clip_id, item.number))
    return Matched(items, list(unknown), [clip for clip in clips if clip not in counts], inexact)


class ClipIndex:
    """The references' clips, by every name that they go by."""

    def __init__(self, clips: Collection[str], segments: Mapping[str, Segment]) -> None:
        self._segments = {clip: segments[clip] for clip in clips if clip in segments}
        self._by_id = _Names((clip, clip) for clip in clips)
        self._by_other_id = _Names((part.other_id, clip) for clip, part in self._segments.items() if part.other_id)
        self._by_video = _Names((part.video, clip) for clip, part in self._segments.items())

    def find(self, name: str) -> list[str]:
        """The clip of that id, or else every segment of that video."""
        indexes = self._by_id, self._by_video, self._by_other_id
        exact = (index.exact[name] for index in indexes if name in index.exact)
        return next(exact, None) or next(filter(None, (index.find(name) for index in indexes)), [])

    def overlaps(self, video: str, start: float, end: float) -> dict[str, float]:
        """Intersection over union with each of the video's segments."""
        if video in self._by_other_id.exact and video not in self._by_video.exact:
            return {}
        parts = {clip: self._segments[clip] for clip in self._by_video.find(video)}
        if len({part.video for part in parts.values()}) > 1:
            return {}
        return {clip: _overlap((start, end), (part.start, part.end)) for clip, part in parts.items()}


class _Names:
    """A name finds its own clips, or else those of a name that differs only by a prefix, a folder or an ending."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.exact: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._by_bare: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name, clip in pairs:
            folder, stem = _folder_and_stem(name)
            self.exact[name].append(clip)
            self._by_stem[stem].append((folder, clip))
            self._by_bare[_PREFIX.sub("", stem)].append((folder, clip))

    def find(self, name: str) -> list[str]:
        """Only one side may drop its prefix: in published MSR-VTT features, `vid1` is `video0`."""
        if name in self.exact:
            return self.exact[name]
        folder, stem = _folder_and_stem(name)
        found = self._by_stem.get(stem) or self._by_bare.get(stem, []) + self._by_stem.get(_PREFIX.sub("", stem), [])
        return [clip for other, clip in found if folder.endswith(other) or other.endswith(folder)]


def _folder_and_stem(name: str) -> tuple[str, str]:
    """The folder starts and ends in a slash, so that one is the end of another only by whole names."""
    *folders, file = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return "/" + "".join(f"{folder}/" for folder in folders if folder not in ("", ".")), _ENDING.sub("", file)


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    (first, second), (third, fourth) = sorted(one), sorted(other)  # ActivityNet has a few reversed segments
    union = max(second, fourth) - min(first, third)
    return max(0.0, min(second, fourth) - max(first, third)) / union if union else 1.0
