"""Find each prediction's clip among the references, whose ids are often spelt another way."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.predictions import Prediction
from mimicap.pipeline.metrics.metric import Item

_PREFIX = re.compile(r"^(?:(?:video|vid)_?(?=\d+$)|v_)")
# A file's ending, or what pandas adds to a number in a column that has gaps.
_ENDING = re.compile(r"\.(mp4|avi|mkv|webm|mov)$|(?<=\d)\.0$")


class Matched(NamedTuple):
    items: list[Item]
    # Predictions' ids that have no references, and references' ids that have no prediction.
    unknown: list[str]
    unpredicted: list[str]


def match(predictions: Iterable[Prediction], clips: Collection[str]) -> Matched:
    """An id finds the clip of that name, or else the one that differs only by a prefix or a file's ending."""
    by_stem, by_bare = defaultdict(list), defaultdict(list)
    for clip in clips:
        by_stem[stem := _ENDING.sub("", clip)].append(clip)
        by_bare[_PREFIX.sub("", stem)].append(clip)
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    unknown: dict[str, None] = {}
    items = []
    for where, name, caption, exemplar in predictions:
        found = [name] if name in clips else _namesakes(name, by_stem, by_bare)
        if not found:
            unknown[name] = None
            continue
        if len(found) > 1:
            raise MimicapError(f"{where}: the id {name} could be {' or '.join(found)}. Write it in full.")
        if (other := spellings.setdefault(clip := found[0], name)) != name:
            raise MimicapError(f"{where}: the ids {other} and {name} both find {clip}. Write them in one way.")
        items.append(Item(clip, counts[clip], exemplar, caption))
        counts[clip] += 1
    items.sort(key=lambda item: (item.clip_id, item.number))
    return Matched(items, list(unknown), [clip for clip in clips if clip not in counts])


def _namesakes(name: str, by_stem: Mapping[str, list[str]], by_bare: Mapping[str, list[str]]) -> list[str]:
    """Only one side may drop its prefix: in published MSR-VTT features, `vid1` is `video0`."""
    stem = _ENDING.sub("", name)
    return by_stem.get(stem) or by_bare.get(stem, []) + by_stem.get(_PREFIX.sub("", stem), [])
