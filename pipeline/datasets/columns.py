"""What people and published datasets call their columns. Of several that a table has, the earlier is read.

A new name goes at the end, so that a table that was read before is read in the same way.
"""

import re
from collections.abc import Mapping
from typing import Any

VIDEO_COLUMNS = [
    *("video", "video_id", "video_name", "video_file", "video_path", "file", "file_name", "path"),
    *("vid_name", "clip", "clip_id", "image_id", "id", "vid", "youtube_id", "image"),
]
CAPTION_COLUMNS = [
    *("caption", "captions", "sentence", "sentences", "description", "text"),
    *("descriptions", "enCap", "descs", "desc", "raw"),
]
TRUTH_COLUMNS = ["references", "reference", "refs", "ground_truth", "gt", "gts", "gt_caption", "gt_captions"]
SPLIT_COLUMNS = ["split", "subset", "set", "partition"]
TIME_COLUMNS = {
    "start": ["start", "start_time", "start_sec", "start_seconds", "begin", "from"],
    "end": ["end", "end_time", "end_sec", "end_seconds", "stop", "to"],
    "times": ["timestamp", "timestamps", "segment", "ts", "time", "span", "time_range"],
}

_TWO_WORDS = re.compile(r"[^\W\d_][,.]? +[^\W\d_]")


def with_sentences(samples: Mapping[str, list[Any]]) -> list[str]:
    """The columns in which at least half of the sampled values hold several words."""
    return [name for name, values in samples.items() if values and 2 * sum(map(_has_words, values)) >= len(values)]


def _has_words(value: Any) -> bool:
    if isinstance(value, list | tuple | Mapping):
        return any(map(_has_words, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, str) and bool(_TWO_WORDS.search(value))
