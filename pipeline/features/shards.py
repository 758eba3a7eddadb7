"""The stages that extract one shard of a folder of videos, and resume it after a crash."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mimicap import __version__
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.kept import is_forced
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.features.backbones import VideoBackbone
from mimicap.pipeline.features.kept_shards import KeptShards
from mimicap.pipeline.features.store import Extracted, write_shard
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile, fingerprint, scan, split_into_shards

if TYPE_CHECKING:
    from mimicap.pipeline.features.extractor import Extractor

log = logging.getLogger(__name__)


def extract(
    folder: Path,
    shard: int,
    shards: int,
    backbone: VideoBackbone,
    features: Path,
    status: Path,
    weights: Path | None = None,
    device: str = "auto",
    threads: int = 1,
    kept: Path | None = None,
) -> None:
    """A vector for each sampled frame, or for each C3D window. What is in `kept` is not extracted again."""
    _run(split_into_shards(scan(folder), shards)[shard], backbone, features, status, weights, device, threads, kept)


def extract_local(
    folder: Path,
    shard: int,
    shards: int,
    backbone: VideoBackbone,
    features: Path,
    status: Path,
    segments: dict[str, list[tuple[float, float]]],
    seed: int,
    weights: Path | None = None,
    device: str = "auto",
    threads: int = 1,
    kept: Path | None = None,
) -> None:
    """Local maps of four seeded frames for each segment, or for the whole of a video that has none."""
    videos = split_into_shards(scan(folder), shards)[shard]
    _run(videos, backbone, features, status, weights, device, threads, kept, Seeded(seed, segments))


def extract_shard(
    extractor: "Extractor",
    videos: list[VideoFile],
    features: Path,
    status: Path,
    done: Mapping[VideoFile, Path] | None = None,
) -> None:
    """Each finished video is saved beside `features` until the shard is whole, so a crash loses little."""
    saved = {video: _unfinished(features) / f"{_key(extractor, video)}.npz" for video in videos} | dict(done or {})
    left = [video for video in videos if not saved[video].exists()]
    if len(left) < len(videos):
        log.info(f"resuming: {len(videos) - len(left):,} of {len(videos):,} videos are done")
    for result, video in zip(progress(extractor.extract(left), "videos", len(left)), left, strict=True):
        _save(result, saved[video])
    _finish(saved, extractor.recipe, features, status)


def provenance(recipe: dict[str, Any], videos: list[VideoFile]) -> dict[str, Any]:
    """What a shard's metadata says of how it was made, and from which files."""
    return {"recipe": recipe, "fingerprint": fingerprint(videos)}


def _run(
    videos: list[VideoFile],
    backbone: VideoBackbone,
    features: Path,
    status: Path,
    weights: Path | None,
    device: str,
    threads: int,
    kept: Path | None,
    local: Seeded | None = None,
) -> None:
    if not videos:  # small datasets have many empty shards, and torch takes seconds to import
        write_shard([], {"recipe": None}, features, status)
        return
    store = kept and KeptShards(kept, videos, backbone, weights, local)
    forced = bool(kept and is_forced(kept, features))
    done: dict[VideoFile, Path] = {}
    recipe: dict[str, Any] = {}
    if store and not forced:
        if store.restore_whole(features, status):
            log.info(f"all {len(videos):,} videos have kept features")
            return
        for video, result, recipe in store.results():  # noqa: B007 (they all have one recipe, used below)
            done[video] = _unfinished(features) / f"kept-{len(done)}.npz"
            _save(result, done[video])
    if len(done) == len(videos):
        log.info(f"all {len(videos):,} videos have kept features")
        _finish({video: done[video] for video in videos}, recipe, features, status)
    else:
        from mimicap.pipeline.features.extractor import open_extractor

        with open_extractor(backbone, weights, device, threads, local) as extractor:
            extract_shard(extractor, videos, features, status, done if _as_json(extractor.recipe) == recipe else None)
    if store:
        store.keep(features, status, replacing=forced)


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))


def _unfinished(features: Path) -> Path:
    return features.with_name(f".{features.name}.resume")


def _finish(saved: Mapping[VideoFile, Path], recipe: dict[str, Any], features: Path, status: Path) -> None:
    write_shard(map(_restore, saved.values()), provenance(recipe, list(saved)), features, status)
    shutil.rmtree(_unfinished(features), ignore_errors=True)


def _key(extractor: "Extractor", video: VideoFile) -> str:
    """Everything that a saved result depends on, so that a stale one is never found."""
    sampling = extractor.sampling.for_video(video.video_id)
    made_by = [__version__, extractor.recipe, extractor.device.type, extractor.bfloat16, repr(sampling), video.stamp]
    return hashlib.sha256(json.dumps(made_by, sort_keys=True).encode()).hexdigest()[:32]


def _save(result: Extracted, path: Path) -> None:
    with atomic(path) as draft, draft.open("wb") as stream:
        np.savez(stream, status=json.dumps(result.status), times=result.times, vectors=result.vectors)


def _restore(path: Path) -> Extracted:
    with np.load(path) as saved:
        return Extracted(json.loads(saved["status"].item()), saved["times"], saved["vectors"])
