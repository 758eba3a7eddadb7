"""An untrained captioner on generated features. It takes as long over a batch as a trained one on real features."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import torch

from mimicap.model.batch import Padded
from mimicap.model.options import Steering
from mimicap.pipeline.cli.estimate.timing import spread
from mimicap.pipeline.text.trees import tags_of
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.examples import Caption, Examples
from mimicap.pipeline.training.loop import make_optimizer, train_step
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.prompts import BEAMS_AT_ONCE, SYNTAX_READERS, Prompts, describe
from mimicap.pipeline.training.settings import FeatureConfig, Training
from mimicap.pipeline.training.vocabulary import commonest

MOST_STEPS = 2000
CLIPS_WITHOUT_SYNTAX = {"cpu": 16, "cuda": 64}


class ClipShape(NamedTuple):
    """A clip in a pack: its rows, and the shape of each."""

    rows: int
    shape: Sequence[int]


class GeneratedPack:
    def __init__(self, clip: ClipShape) -> None:
        self.clip = torch.randn(clip.rows * math.prod(clip.shape[:-1]), clip.shape[-1]).half()

    def gather(self, clip_ids: Sequence[str]) -> Padded:
        values = self.clip.repeat(len(clip_ids), 1, 1)
        return Padded(values, torch.ones(values.shape[:2], dtype=torch.bool))


class Untrained:
    """`captions` are a sample of the training captions, and `words` the vocabulary of them all."""

    def __init__(
        self,
        network: Network,
        shapes: Mapping[str, ClipShape],
        words: list[str],
        captions: Sequence[Caption],
        device: torch.device,
        motion_lstm: bool = False,
    ) -> None:
        syntax = [SYNTAX_READERS[network.syntax](caption.tree) for caption in captions] if network.syntax else []
        self.config = ModelConfig(
            network=network,
            viewing=FeatureConfig(backbones={}, frames=shapes["frames"].rows, motion_lstm=motion_lstm),
            recipes={kind: {"shape": list(clip.shape)} for kind, clip in shapes.items()},
            parser=None,
            words=words,
            syntax_tokens=commonest(syntax),
        )
        self.packs = {kind: GeneratedPack(clip) for kind, clip in shapes.items()}
        self.captions, self.device = captions, device
        self.model = self.config.build().to(device)

    @property
    def bytes(self) -> int:
        return sum(weight.nbytes for weight in self.model.state_dict().values())

    def steps(self, training: Training) -> Iterator[int]:
        """Train, and yield each batch's number of captions."""
        examples = Examples(self.config, self.packs, self.captions)
        lengths = (examples.prompts.syntax or examples.words).lengths
        batches = spread(examples.order(training, seed=0, epoch=0), lambda rows: lengths[rows].max())
        # With no learning, a loss that is not finite cannot slow or stop it.
        optimizer = make_optimizer(self.model.train(), training.model_copy(update={"learning_rate": 0.0}))
        for batch in examples.stream([batches[0], *islice(cycle(batches), MOST_STEPS)], self.device):
            train_step(
                self.model, optimizer, batch, 0, training.max_gradient_norm, training.drop_connect, training.bfloat16
            )
            yield len(batch.words.ids)

    def searches(self, trees: Sequence[str], beam: int, a_clip: int, steering: Steering | None = None) -> Iterator[int]:
        """Caption a batch again and again, with `a_clip` exemplars for each clip, and yield its number of items."""
        count = max(BEAMS_AT_ONCE[self.device.type] // beam, 1)
        if not self.config.network.syntax:
            count, a_clip = CLIPS_WITHOUT_SYNTAX[self.device.type], 1
        # A real batch holds exemplars of like lengths, so this one holds the middle half.
        ordered = sorted(trees, key=len)
        usual = list(islice(cycle(ordered[len(ordered) // 4 : len(ordered) - len(ordered) // 4]), count))
        prompts = Prompts(self.config, self.packs, [str(at // a_clip) for at in range(count)], usual)
        prompts.max_words = 1 + round(sum(len(tags_of(tree)) for tree in usual) / count)  # it would never stop
        while True:
            yield len(describe(self.model.eval(), self.config, prompts, beam, steering))
