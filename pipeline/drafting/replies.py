"""Keep each reply under a hash of what was asked, so that nothing is paid for twice."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.tables import check_version

VERSION = 1


def reply_keys(model: str, frames: Sequence[np.ndarray], requests: Sequence[Any]) -> list[str]:
    """A key for each request about these frames. A request is anything that JSON can hold."""
    pixels = [[frame.shape, hashlib.sha256(frame.tobytes()).hexdigest()] for frame in frames]
    asked = [json.dumps([VERSION, model, pixels, request]) for request in requests]
    return [hashlib.sha256(text.encode()).hexdigest()[:32] for text in asked]


class Replies:
    """A small JSON file for each reply. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def read(self, key: str) -> Any:
        """The reply, or None if it is not kept."""
        if self.folder is None or not (path := _path(self.folder, key)).exists():
            return None
        try:
            kept = json.loads(path.read_bytes())
            check_version(path, kept["version"], VERSION)
            return kept["reply"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MimicapError(f"{path}: not a readable reply ({error}). Delete it, and it is asked again.") from error

    def write(self, key: str, request: Any, reply: Any) -> None:
        if self.folder is None:
            return
        # Two jobs may ask the same question at once, so each writes under a name of its own first.
        path = _path(self.folder, key)
        own = path.with_name(f".{uuid.uuid4().hex}")
        write_text(own, json.dumps({"version": VERSION, "request": request, "reply": reply}))
        own.replace(path)


def _path(folder: Path, key: str) -> Path:
    return folder / key[:2] / f"{key[2:]}.json"
