"""A treebank's sentences as training captions of no video, to teach more kinds of tree."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from mimicap.model.batch import Padded
from mimicap.pipeline.text.treebank import read_treebank
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.training.prompts import Clips

NO_VIDEO = ""  # no real clip has this id


def sentences_of(treebank: Path) -> list[Caption]:
    trees = read_treebank(treebank)
    return [Caption(NO_VIDEO, " ".join(leaf.word or "" for leaf in tree.leaves()), str(tree)) for tree in trees]


class WithBlank:
    """`clips`, and one more whose every frame is `blank` [width]. `stand_in` is any real clip."""

    def __init__(self, clips: Clips, stand_in: str, blank: Tensor) -> None:
        self.clips, self.stand_in, self.blank = clips, stand_in, blank.half()

    def gather(self, clip_ids: Sequence[str]) -> Padded:
        values, mask = self.clips.gather([self.stand_in if clip == NO_VIDEO else clip for clip in clip_ids])
        values[torch.tensor([clip == NO_VIDEO for clip in clip_ids])] = self.blank
        return Padded(values, mask)
