"""Real MSR-VTT captions and their trees, with generated features of the papers' width and length."""

import random
from pathlib import Path

import numpy as np
import torch

from mimicap.model.captioner import Captioner
from mimicap.pipeline.config import load_config
from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.references import read_references
from mimicap.pipeline.features.packs import INDEX, VECTORS, Pack
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.tagset import coarse_tag
from mimicap.pipeline.text.trees import syntax_tokens, tags_of
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.training.settings import FeatureConfig
from mimicap.pipeline.training.vocabulary import commonest

CONFIG = load_config({"preset": "paper"})
# A clip's rows, and each one's shape, with Inception-ResNet-v2 and C3D.
PACKS = {"frames": (30, [1536]), "motion": (1, [8192]), "local": (4, [64, 2080])}


class Sample:
    """All the captions of `clips` training clips. The vocabulary is that of the whole file."""

    def __init__(self, data: Path, clips: int, scratch: Path) -> None:
        references = read_references(data / "msrvtt" / "train_val_videodatainfo.json")
        self.texts = {clip: list(filter(None, map(normalise, texts))) for clip, texts in references.items()}
        self.clips = random.Random(0).sample(sorted(references), clips)
        pairs = [(clip, text) for clip in self.clips for text in self.texts[clip]]
        self.captions = [
            Caption(clip, text, parse.tree, list(map(coarse_tag, text.split(), tags_of(parse.tree))))
            for (clip, text), parse in zip(pairs, load_parser().parse([text for _, text in pairs]), strict=True)
            if parse.tree
        ]
        self.words = commonest((text.split() for texts in self.texts.values() for text in texts), min_count=2)
        self.packs = {kind: generated_pack(scratch / kind, self.clips, *size) for kind, size in PACKS.items()}

    def build(self, method: str, device: torch.device) -> tuple[ModelConfig, Captioner, dict[str, Pack]]:
        network = CONFIG.method(method).network
        assert network is not None
        packs = {kind: self.packs[kind] for kind in network.packs(CONFIG.feature_sets["irv2-c3d"])}
        config = ModelConfig(
            network=network,
            viewing=FeatureConfig(backbones={}, frames=30),
            recipes={kind: pack.recipe for kind, pack in packs.items()},
            parser=None,
            words=self.words,
            syntax_tokens=commonest(syntax_tokens(caption.tree) for caption in self.captions),
        )
        torch.manual_seed(0)
        return config, config.build().to(device), packs


def generated_pack(folder: Path, clips: list[str], rows: int, shape: list[int]) -> Pack:
    index = [{"clip_id": clip, "first": at * rows, "rows": rows} for at, clip in enumerate(clips)]
    tables.PACKED.write(folder / INDEX, index, {"recipe": {"shape": shape}})
    vectors = np.random.default_rng(0).standard_normal((len(clips) * rows, *shape), np.float32)
    vectors.astype(np.float16).tofile(folder / VECTORS)
    return Pack(folder)
