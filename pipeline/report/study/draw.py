"""Which clips and exemplars are graded, and the letter that hides each method.

Returned grades match only the same draw, so the order in which random numbers are used here must never change.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Item(NamedTuple):
    clip_id: str
    exemplar: str


class Sample(NamedTuple):
    """An item as raters see it."""

    clip_id: str
    exemplar: str
    # Each distinct caption, by its letter.
    captions: dict[str, str]


def draw_items(items: Iterable[Item], clips: int, per_clip: int, chance: random.Random) -> list[Item]:
    """Up to `per_clip` items of each of `clips` clips. A clip's items are together."""
    shuffled = sorted(items)
    chance.shuffle(shuffled)
    items_of = defaultdict(list)
    for item in shuffled:
        items_of[item.clip_id].append(item)
    first_clips = list(items_of)[:clips]
    return [item for clip in first_clips for item in items_of[clip][-per_clip:]]


def blind(item: Item, captions_by_method: Mapping[str, Mapping[Item, str]], chance: random.Random) -> Sample:
    distinct = sorted({captions[item] for captions in captions_by_method.values()})
    chance.shuffle(distinct)
    by_letter = {chr(ord("A") + at): caption for at, caption in enumerate(distinct)}
    return Sample(item.clip_id, item.exemplar, by_letter)
