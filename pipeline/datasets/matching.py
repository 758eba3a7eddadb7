"""Find each clip's video among those that a user has."""

import re
import unicodedata
from collections.abc import Collection
from typing import Literal

# macOS may store a name's accents as separate characters, where a table has them joined.
_ACCENTS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


def match_videos(wanted: Collection[str], present: Collection[str]) -> dict[str, str]:
    """The name under which each annotated video is present. Those that are absent are left out.

    ActivityNet's files come with or without `v_`. The SMCG authors' features call MSR-VTT's `video0` `vid1`.
    A name that is itself annotated never stands in for another.
    """
    present = set(present)
    spare = present.difference(wanted)
    matches = {}
    for video in wanted:
        aliases = [video.removeprefix("v_"), f"v_{video}", *(unicodedata.normalize(form, video) for form in _ACCENTS)]
        if number := re.fullmatch(r"video(\d+)", video):
            aliases.append(f"vid{int(number[1]) + 1}")
        if found := video if video in present else next((name for name in aliases if name in spare), None):
            matches[video] = found
    return matches
