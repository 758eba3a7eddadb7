"""`mimicap extract`: any videos to one folder of features, which a second run brings up to date."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import VideoBackbone
from mimicap.pipeline.features.shards import extract_shard, provenance
from mimicap.pipeline.video.scan import VideoFile, split_into_shards

log = logging.getLogger(__name__)
SHARDS = 16


class _Shard(NamedTuple):
    videos: list[VideoFile]
    features: Path
    status: Path

    def is_current(self, recipe: dict[str, Any]) -> bool:
        wanted = provenance(recipe, self.videos).items()
        files = ((tables.FEATURES, self.features), (tables.VIDEOS, self.status))
        return all(path.exists() and wanted <= table.about(path).items() for table, path in files)

    def loss(self, recipe: dict[str, Any]) -> str | None:
        """What is stored here that extracting `videos` would not make again."""
        if not (self.features.exists() and self.status.exists()):
            return None
        if tables.FEATURES.about(self.features)["recipe"] != recipe:
            return "features from another backbone or other settings"
        stored = {row["video_id"] for row in tables.VIDEOS.read(self.status).to_pylist() if row["vectors"]}
        if gone := stored - {video.video_id for video in self.videos}:
            return f"features of videos that were not named this time, such as `{min(gone)}`"
        return None


def extract_collection(
    videos: list[VideoFile], backbone: VideoBackbone, out: Path, device: str, threads: int, overwrite: bool
) -> list[dict[str, Any]]:
    """Write `out/features/*.parquet` and `out/status.parquet`, and return the latter's rows."""
    shards = [
        _Shard(own, out / "features" / f"{number:02}.parquet", out / ".status" / f"{number:02}.parquet")
        for number, own in enumerate(split_into_shards(videos, SHARDS))
    ]
    with _alone_in(out):
        weights = backbone.ensure_weights()
        from mimicap.pipeline.features.extractor import open_extractor  # slow, so after the quick refusals

        with open_extractor(backbone, weights, device, threads) as extractor:
            recipe = extractor.recipe
            _clear(shards, recipe, out, overwrite)
            left = [shard for shard in shards if shard.videos and not shard.is_current(recipe)]
            for number, shard in enumerate(left, 1):
                log.info(f"shard {number} of {len(left)}")
                extract_shard(extractor, *shard)
        stored = (tables.VIDEOS.read(shard.status).to_pylist() for shard in shards if shard.videos)
        rows = sorted((row for part in stored for row in part), key=lambda row: row["video_id"])
        tables.VIDEOS.write(out / "status.parquet", rows, {"recipe": recipe})
    return rows


def _clear(shards: Iterable[_Shard], recipe: dict[str, Any], out: Path, overwrite: bool) -> None:
    """Remove what will not be kept before anything is written, so that recipes never lie mixed."""
    for shard in shards:
        loss = shard.loss(recipe)
        if loss and not overwrite:
            raise MimicapError(f"{out}: it holds {loss}. Choose another --out, or add --overwrite.")
        if loss or not shard.videos:
            shard.features.unlink(missing_ok=True)
            shard.status.unlink(missing_ok=True)
    # It is written last, so its presence means that the folder is whole.
    (out / "status.parquet").unlink(missing_ok=True)


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        held = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise MimicapError(f"{out}: another `mimicap extract` is writing there. Wait for it.") from None
    except OSError as error:
        raise MimicapError(f"{out}: cannot write there ({error.strerror}). Choose another --out.") from error
    with held:
        yield
