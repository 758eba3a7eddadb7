"""Training steps under the `cpu` preset, beside release 952ed19's: CPU time, and the operations that they launch.

Run as a script, it measures whichever mimicap is on the path. Ours uses bfloat16 where the processor has it.
"""

import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from mimicap.pipeline.config import load_config
from mimicap.pipeline.training.examples import Caption, Examples
from mimicap.pipeline.training.loop import train_step
from mimicap.pipeline.training.prompts import SYNTAX_READERS
from mimicap.pipeline.training.vocabulary import commonest

if TYPE_CHECKING or "released" not in sys.argv:
    from mimicap.pipeline.core.devices import tune_host
    from mimicap.pipeline.features.packs import Pack
    from mimicap.pipeline.training.checkpoint import ModelConfig
    from mimicap.pipeline.training.loop import make_optimizer
else:
    from mimicap.pipeline.host import tune_host
    from mimicap.pipeline.training.checkpoint import Blueprint as ModelConfig
    from mimicap.pipeline.training.loop import make_optimiser as make_optimizer
    from mimicap.pipeline.training.pack import Pack

if TYPE_CHECKING:
    from benchmarks.rows import Row
    from benchmarks.sample import Sample

METHODS = "smcg-all-rec", "smcg-bn", "scaffold", "vct"
STEPS = 6


class Operations(TorchDispatchMode):
    """Counts those that compute. A view launches nothing."""

    count = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.count += not func.is_view and func is not torch.ops.aten._unsafe_view.default
        return func(*args, **(kwargs or {}))


def measure(method: str, captions: list[Caption], words: list[str], pack: Pack, **step: bool) -> dict[str, float]:
    whole = load_config({"preset": "cpu"})
    network, training = whole.method(method).network, whole.method(method).training
    assert network is not None
    packs = {"frames": pack}
    syntax = commonest(SYNTAX_READERS[network.syntax](c.tree) for c in captions) if network.syntax else []
    described = {"viewing": {"backbones": {}, "frames": 30}, "recipes": {"frames": pack.recipe}, "parser": None}
    config = ModelConfig.model_validate(described | {"network": network, "words": words, "syntax_tokens": syntax})
    torch.manual_seed(0)
    model, examples = config.build(), Examples(config, packs, captions)
    order = sorted(examples.order(training, seed=0, epoch=0), key=lambda rows: examples.words.lengths[rows].max())
    batches = [examples.batch(order[at]) for at in np.linspace(1, len(order) - 2, STEPS, dtype=int)]
    with torch.no_grad():
        loss = model.eval().losses(batches[0])["total"].item()
    optimiser = make_optimizer(model.train(), training)

    def steps() -> None:
        for batch in batches:
            train_step(model, optimiser, batch, 0, training.max_gradient_norm, **step)

    with Operations() as operations:  # which also warms the heap
        steps()
    start = time.process_time()
    steps()
    return {"seconds": (time.process_time() - start) / STEPS, "operations": operations.count / STEPS, "loss": loss}


def rows(sample: "Sample", scratch: Path) -> Iterator["Row"]:
    from benchmarks.release import release_tree
    from benchmarks.rows import Row
    from benchmarks.sample import generated_pack

    pack = generated_pack(scratch / "resnet18", sample.clips, 30, [512])
    words = commonest((text.split() for texts in sample.texts.values() for text in texts), min_count=4)
    (given := scratch / "steps.pickle").write_bytes(pickle.dumps((sample.captions, words, pack.folder)))

    def measured(tree: Path, *flags: str) -> dict[str, dict[str, float]]:
        environment = os.environ | {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-P", __file__, str(given), *flags]
        return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)

    with release_tree() as release:
        before = measured(release, "released")
    now = measured(Path(__file__).parents[1])
    for method in METHODS:
        old, new = before[method], now[method]
        same = abs(new["loss"] - old["loss"]) <= 1e-4 * old["loss"]
        note = f"equal losses; {old['operations']:,.0f} operations a step, and now {new['operations']:,.0f}"
        yield Row(f"Training `{method}`, 100 steps", "952ed19", 100 * old["seconds"], 100 * new["seconds"], same, note)


if __name__ == "__main__":
    tune_host()
    captions, words, folder = pickle.loads(Path(sys.argv[1]).read_bytes())
    step = {} if "released" in sys.argv else {"bfloat16": True}
    print(json.dumps({method: measure(method, captions, words, Pack(folder), **step) for method in METHODS}))
