"""Fetch a file once. Only these stages go online; every other job reads what they left."""

import hashlib
import logging
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)
DOWNLOADS = "resources/downloads"


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def from_url(url: str, file: Path, sha256: str | None = None, otherwise: str = "") -> None:
    """Download `url`. `sha256` may be a prefix. `otherwise` names the setting that does without the file."""
    import pooch
    import requests

    log.info(f"downloading {url}")
    with atomic(file) as draft:
        try:
            pooch.HTTPDownloader(timeout=60, chunk_size=1 << 20)(url, str(draft), None)
        except requests.RequestException as error:
            raise unavailable(url, file, str(error), otherwise) from error
        if sha256 and not (found := sha256_of(draft)).startswith(sha256.lower()):
            raise unavailable(url, file, f"its SHA-256 is {found}, which should start with {sha256}", otherwise)


def unavailable(source: str, file: Path, cause: str, otherwise: str) -> MimicapError:
    return MimicapError(
        f"{file}: the download failed ({cause}). Get {source} on a machine that can reach it, "
        f"and save it as {file}. {otherwise}".strip()
    )
