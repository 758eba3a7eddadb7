"""The training stage: captions and packs in, a checkpoint and its history out."""

import hashlib
import logging
from pathlib import Path

import numpy as np
import torch

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device, tune_host
from mimicap.pipeline.core.downloads import sha256_of
from mimicap.pipeline.core.kept import is_forced
from mimicap.pipeline.core.paths import RESUME
from mimicap.pipeline.features.packs import INDEX
from mimicap.pipeline.training.checkpoint import save_checkpoint
from mimicap.pipeline.training.examples import Examples
from mimicap.pipeline.training.grammar import WithBlank
from mimicap.pipeline.training.kept_models import keep_model, key_of, restore_model
from mimicap.pipeline.training.loop import fit
from mimicap.pipeline.training.material import read_material
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.resume import ResumeFile
from mimicap.pipeline.training.settings import FeatureConfig, Training
from mimicap.pipeline.training.validation import Validation

log = logging.getLogger(__name__)
CALIBRATION_CAPTIONS = 128


def train(
    captions: Path,
    frames: Path,
    model: Path,
    history: Path,
    network: Network,
    training: Training,
    viewing: FeatureConfig,
    seed: int,
    device: str = "auto",
    save_every: float = 60,
    motion: Path | None = None,
    local: Path | None = None,
    parses: Path | None = None,
    tokens: Path | None = None,
    treebank: Path | None = None,
    fine_tune: Path | None = None,
    dataset: str = "",
    kept: Path | None = None,
) -> None:
    """`fine_tune` is the weights file of a model to start from. A model that is in `kept` is not trained again."""
    material = read_material(
        captions, frames, network, training, viewing, motion, local, parses, tokens, treebank, fine_tune
    )
    config, packs, train_clips, learnt, held, sentences, _, initial = material
    key = key_of(material, training, seed)
    if kept and not is_forced(kept, model) and restore_model(kept, key, config, dataset, model, history):
        log.info("a model of these very data and settings was kept, so it is not trained again")
        return
    log.info(f"{len(learnt):,} captions of {len(train_clips):,} clips, {len(config.words):,} words")

    # Release 0.1.0 knew an unfinished run by its whole files.
    data = [captions, parses, tokens, treebank, fine_tune, *(pack.folder / INDEX for pack in packs.values())]
    run = [config.model_dump_json(), training.resume_key(), seed, *(sha256_of(p) for p in data if p)]
    # Beside the outputs and not among them, since Snakemake deletes a job's outputs before it reruns it.
    resume = ResumeFile(model.with_name(RESUME), key, save_every, hashlib.sha256(repr(run).encode()).hexdigest())

    torch.manual_seed(seed)
    tune_host()
    captioner = initial or config.build()
    examples = Examples(config, packs, learnt)
    sample = np.random.default_rng(0).permutation(len(examples))[:CALIBRATION_CAPTIONS]
    typical = examples.prompts.batch(sample)
    if not initial:
        captioner.calibrate(typical)
    if sentences:
        frames_or_none = WithBlank(packs["frames"], train_clips[0], typical.video["frames"].mean().float().mean(0))
        examples = Examples(config, {"frames": frames_or_none}, learnt + sentences)
    validation = Validation(config, packs, held, training.validation_exemplars)
    with acquire_device(device) as chosen:
        state = fit(captioner.to(chosen), examples, validation, training, seed, resume, history)
    origin = {"dataset": dataset, "seed": seed, "epoch": state.best_epoch, "val_score": state.best_score}
    save_checkpoint(model, config, state.best_weights, origin | {"training": training.model_dump()})
    tables.HISTORY.write(history, state.history, {"chosen_epoch": state.best_epoch})
    if kept:
        keep_model(kept, key, model, history)
    resume.path.unlink(missing_ok=True)
    log.info(f"kept epoch {state.best_epoch}, with val_score {state.best_score:.2f}")
