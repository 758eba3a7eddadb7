"""Train on an epoch's longest batches, which need the most memory, and which 200 steps would probably miss.

The rehearsal runs it in its own folder: `python -m benchmarks.longest_batches METHOD`.
"""

import sys
from pathlib import Path

import torch

from benchmarks.sample import CONFIG
from mimicap.model.captioner import Captioner
from mimicap.pipeline.core.devices import tune_host
from mimicap.pipeline.features.packs import open_packs, usable_clips
from mimicap.pipeline.training.checkpoint import load_checkpoint
from mimicap.pipeline.training.examples import Examples, read_captions
from mimicap.pipeline.training.loop import make_optimizer, train_step

BATCHES = 5


def trained(method: str) -> tuple[Captioner, Examples]:
    """The rehearsal's checkpoint of `method`, and all its training examples."""
    config, model = load_checkpoint(Path(method))
    packs = open_packs(**{kind: Path(kind) for kind in config.recipes})
    parses = Path("parses") if config.network.syntax else None
    tokens = Path("tokens") if config.network.learns_tags else None
    captions = read_captions(Path("captions"), usable_clips(packs, "train"), parses, tokens)
    return model, Examples(config, packs, captions)


def main(method: str) -> None:
    torch.set_num_threads(1)
    tune_host()
    (model, examples), training = trained(method), CONFIG.method(method).training
    optimiser = make_optimizer(model.train(), training)
    best_weights = [weight.clone() for weight in model.state_dict().values()]  # as training holds after an epoch
    lengths = (examples.prompts.syntax or examples.words).lengths
    longest = sorted(examples.order(training, seed=0, epoch=0), key=lambda rows: lengths[rows].max())[-BATCHES:]
    for batch in examples.stream(longest, torch.device("cpu")):
        train_step(model, optimiser, batch, 0, training.max_gradient_norm)
    del best_weights


if __name__ == "__main__":
    main(sys.argv[1])
