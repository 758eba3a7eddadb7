"""The prediction stage: a caption for each test clip, in the form of each of its exemplars."""

import logging
from pathlib import Path
from typing import Any

from mimicap.model.options import Steering
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.core.host import tune_host
from mimicap.pipeline.features.packs import open_packs, usable_clips
from mimicap.pipeline.training.checkpoint import load_checkpoint
from mimicap.pipeline.training.examples import read_trees
from mimicap.pipeline.training.prompts import Prompts, describe

log = logging.getLogger(__name__)


def predict(
    frames: Path,
    predictions: Path,
    about: dict[str, Any],
    beam: int,
    steering: Steering | None = None,
    device: str = "auto",
    model: Path | None = None,
    motion: Path | None = None,
    local: Path | None = None,
    exemplars: Path | None = None,
    parses: Path | None = None,
) -> None:
    """Without `exemplars` a clip is one item. Without a `model` the caption is the exemplar itself."""
    packs = open_packs(frames, motion, local)
    clips = usable_clips(packs, about["split"])
    items = [{"clip_id": clip, "number": 0} for clip in clips]
    trees = read_trees(parses) if parses else {}
    if exemplars:
        wanted = set(clips)
        drawn = [row for row in tables.EXEMPLARS.read(exemplars).to_pylist() if row["clip_id"] in wanted]
        items = [{**row, "exemplar": row["text"]} for row in drawn if row["text"] in trees]
        if len(items) < len(drawn):
            log.warning(f"{len(drawn) - len(items):,} items are left out, since their exemplars have no tree")
    if model is None:
        tables.PREDICTIONS.write(predictions, [{**item, "caption": item["exemplar"]} for item in items], about)
        return

    tune_host()
    config, captioner = load_checkpoint(model)
    config.check_recipes({kind: pack.recipe for kind, pack in packs.items()}, model)
    # A network that reads no syntax says the same for all of a clip's exemplars, so it is asked once.
    asks = [(str(item["clip_id"]), trees[str(item["exemplar"])] if config.network.syntax else "") for item in items]
    distinct = list(dict.fromkeys(asks))
    prompts = Prompts(config, packs, [clip for clip, _ in distinct], [tree for _, tree in distinct])
    with acquire_device(device) as chosen:
        answers = dict(zip(distinct, describe(captioner.to(chosen), config, prompts, beam, steering), strict=True))
    tables.PREDICTIONS.write(predictions, [item | answers[ask] for item, ask in zip(items, asks, strict=True)], about)
    log.info(f"{len(items):,} captions for {len(clips):,} clips")
