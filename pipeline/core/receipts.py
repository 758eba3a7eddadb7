"""A receipt says what a job's outputs were made from. It lies with the results, and knows nothing of dates."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.content import Hashes, digest_of
from mimicap.pipeline.core.tables import check_version

VERSION = 1


class Receipt(NamedTuple):
    """`recipe` stands for the rule's version, settings and videos, and the results that it read.

    `sources` holds the hash of each input that a user brings or that was downloaded.
    """

    recipe: str
    sources: list[str]

    @classmethod
    def of(cls, params: str, inputs: Sequence[str], hashes: Hashes) -> "Receipt":
        results = [path for path in inputs if not is_source(path)]
        return cls(digest_of(params, results), [hashes.of_input(Path(path)) for path in inputs if is_source(path)])

    @classmethod
    def read(cls, output: str) -> "Receipt | None":
        try:
            saved = json.loads(_path(output).read_bytes())
            check_version(_path(output), saved["version"], VERSION)
            return cls(saved["recipe"], saved["sources"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, output: str) -> None:
        """`output` is the job's first. A download gets no receipt, since a user may put their own file there."""
        if output.startswith("results/"):
            write_text(_path(output), json.dumps({"version": VERSION, **self._asdict()}))


def is_source(path: str) -> bool:
    """A model's weights are named as an input only by a user, wherever they lie."""
    return not path.startswith("results/") or path.endswith(paths.WEIGHTS)


def _path(output: str) -> Path:
    return Path(paths.KEPT, "receipts", f"{output.removeprefix('results/')}.json")
