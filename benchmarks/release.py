"""The first release's files, as a baseline to run beside today's."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mimicap import MimicapError

RELEASE = "952ed19"
ROOT = Path(__file__).parents[1]


@contextmanager
def release_tree() -> Iterator[Path]:
    """A temporary folder that holds the release. With it as `PYTHONPATH`, `python -P` imports that `mimicap`."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        raise MimicapError(f"{ROOT}: it has no commit {RELEASE} to compare with. Use a full git clone.")
    with tempfile.TemporaryDirectory(prefix="mimicap-release-") as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)
