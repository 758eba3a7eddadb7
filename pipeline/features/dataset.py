"""`mimicap.load_features`: a dataset's features and captions, for anyone's own model."""

import os
from pathlib import Path
from typing import Any

from torch.utils.data import Dataset

from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.splits import split_named
from mimicap.pipeline.features.packs import Pack, usable_clips


class ClipFeatures(Dataset[dict[str, Any]]):
    """An item has `clip_id`, `frames` (float32 [rows, width]) and `captions`, normalised."""

    def __init__(self, pack: Pack, captions: Path, split: str) -> None:
        self.pack, self.clip_ids = pack, usable_clips({"frames": pack}, split)
        self.captions: dict[str, list[str]] = {}
        for row in tables.CAPTIONS.read(captions, ["clip_id", "text"]).to_pylist():
            self.captions.setdefault(row["clip_id"], []).append(row["text"])

    def __len__(self) -> int:
        return len(self.clip_ids)

    def __getitem__(self, index: int) -> dict[str, Any]:
        clip = self.clip_ids[index]
        frames = self.pack.gather([clip]).values[0].float()
        return {"clip_id": clip, "frames": frames, "captions": self.captions.get(clip, [])}


def load_features(
    dataset: str, backbone: str, split: str = "train", *, project: str | os.PathLike[str] = "."
) -> ClipFeatures:
    """The clips of a split that have features, as a torch `Dataset`. They are read from disk as they are asked for."""
    pack = paths.PACK.format(dataset=dataset, pack=backbone)
    if not Path(project, pack).is_dir():
        raise MimicapError(f"{Path(project, pack)}: there are no features here. Make them with `mimicap run {pack}`.")
    captions = Path(project, paths.CAPTIONS.format(dataset=dataset))
    return ClipFeatures(Pack(Path(project, pack)), captions, split_named(split, "`split`"))
