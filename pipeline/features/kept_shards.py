"""Find a video's features by its content, in any shard that was made by the same recipe."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.content import Hashes, digest_of
from mimicap.pipeline.core.kept import Entry, entries, keep, restore
from mimicap.pipeline.features.backbones import VideoBackbone
from mimicap.pipeline.features.store import Extracted, read_vectors
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile, fingerprint, scan

VERSION = 1  # raise it with the version of the rules that extract
FEATURES, STATUS = "features.parquet", "status.parquet"


class KeptShards:
    """What is kept of `videos`. An entry's `videos` gives the id, in its shard, of each content that has features."""

    def __init__(
        self,
        kept: Path,
        videos: Sequence[VideoFile],
        backbone: VideoBackbone,
        weights: Path | None,
        local: Seeded | None,
    ) -> None:
        settings = backbone.model_dump(mode="json", exclude_defaults=True, exclude={"weights"})
        with Hashes(kept) as hashes:
            self.folder = (
                kept / "shards" / digest_of(VERSION, settings, weights and hashes.of_input(weights), not local)
            )
            self.contents = {
                video: digest_of(hashes.of_file(video.path), local and repr(local.for_video(video.video_id)))
                for video in videos
            }
        self.name = digest_of([(video.name, content) for video, content in self.contents.items()])

    def restore_whole(self, features: Path, status: Path) -> bool:
        """If this very shard is kept, it is put back as it was."""
        entry = Entry.read(self.folder / self.name)
        if not (entry and entry.is_whole() and set(self.contents.values()) <= entry.about["videos"].keys()):
            return False
        restore(entry.folder / FEATURES, features)
        restore(entry.folder / STATUS, status)
        return True

    def results(self) -> Iterator[tuple[VideoFile, Extracted, dict]]:
        """Each video that is kept, with its result and that result's recipe. One that failed is tried again."""
        left = dict(self.contents)
        for entry in entries(self.folder):
            wanted: dict[str, list[VideoFile]] = {}
            for video, content in left.items():
                if content in entry.about["videos"]:
                    wanted.setdefault(entry.about["videos"][content], []).append(video)
            if not wanted or not entry.is_whole():
                continue
            recipe = tables.FEATURES.about(entry.folder / FEATURES)["recipe"]
            rows = {row["video_id"]: row for row in tables.VIDEOS.read(entry.folder / STATUS).to_pylist()}
            for name, times, vectors in read_vectors([entry.folder / FEATURES]):
                for video in wanted.get(name, []):
                    status = rows[name] | {"video_id": video.video_id, "file": video.name}
                    yield video, Extracted(status, times, vectors), recipe
                    del left[video]

    def keep(self, features: Path, status: Path, replacing: bool = False) -> None:
        """An entry that no output links to, and that has nothing more than this one, is dropped.

        With `replacing`, so is any other that has one of these videos.
        """
        made = {row["video_id"] for row in tables.VIDEOS.read(status).to_pylist() if row["vectors"]}
        videos = {content: video.video_id for video, content in self.contents.items() if video.video_id in made}
        for entry in entries(self.folder):
            theirs, file = entry.about["videos"].keys(), entry.folder / FEATURES
            unlinked = not file.exists() or file.stat().st_nlink == 1
            if (unlinked and theirs <= videos.keys()) or (replacing and theirs & videos.keys()):
                entry.drop()
        keep(self.folder / self.name, {FEATURES: features, STATUS: status}, {"videos": videos})


def adopt(
    folder: Path,
    backbone: VideoBackbone,
    features: Path,
    status: Path,
    stands: bool,
    weights: Path | None = None,
    segments: dict[str, list[tuple[float, float]]] | None = None,
    seed: int = 0,
) -> None:
    """Keep a shard that was made before work was kept, if it was made from the files that are there now.

    Their dates must be as they were, unless the shard `stands`: the workflow has no reason to redo it.
    """
    names = {row["file"] for row in tables.VIDEOS.read(status, ["file"]).to_pylist()}
    videos = [video for video in _scan(folder) if video.name in names]
    about = tables.FEATURES.about(features)
    if not videos or not (stands or about.get("fingerprint") == fingerprint(videos)):
        return
    if about["recipe"]["weights"] == _checksum(backbone, weights):
        local = None if segments is None else Seeded(seed, segments)
        KeptShards(Path(paths.KEPT), videos, backbone, weights, local).keep(features, status)


_scan = functools.cache(scan)


@functools.cache
def _checksum(backbone: VideoBackbone, weights: Path | None) -> str:
    return backbone.checksum(weights)
