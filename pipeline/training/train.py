"""The training stage: captions and packs in, a checkpoint and its history out."""

import hashlib
import logging
from pathlib import Path

import numpy as np
import torch

from mimicap.model.captioner import Captioner
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device, tune_host
from mimicap.pipeline.core.downloads import sha256_of
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import RESUME
from mimicap.pipeline.features.packs import INDEX, open_packs, usable_clips
from mimicap.pipeline.training.checkpoint import ModelConfig, load_checkpoint, save_checkpoint
from mimicap.pipeline.training.examples import Caption, Examples, read_captions
from mimicap.pipeline.training.grammar import WithBlank, sentences_of
from mimicap.pipeline.training.loop import fit
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.prompts import SYNTAX_READERS
from mimicap.pipeline.training.resume import ResumeFile
from mimicap.pipeline.training.settings import FeatureConfig, Training
from mimicap.pipeline.training.validation import Validation
from mimicap.pipeline.training.vocabulary import SPECIAL, commonest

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
) -> None:
    """`fine_tune` is the weights file of a model to start from."""
    packs = open_packs(frames, motion, local)
    train_clips, val_clips = usable_clips(packs, "train"), usable_clips(packs, "val", fewest=2)
    usable = read_captions(captions, train_clips + val_clips, parses, tokens)
    learnt, held = ([c for c in usable if c.clip_id in clips] for clips in (set(train_clips), set(val_clips)))
    sentences = sentences_of(treebank) if treebank else []
    config = ModelConfig(
        network=network,
        viewing=viewing,
        recipes={kind: pack.recipe for kind, pack in packs.items()},
        parser=tables.PARSES.about(parses)["parser"] if parses else None,
        words=commonest((caption.text.split() for caption in learnt), training.min_word_count),
        syntax_tokens=_syntax_vocabulary(network, learnt + sentences),
    )
    initial = None
    if fine_tune:  # its network and vocabularies stand, so a word that is new to it is the unknown word
        config, initial = _starting_point(fine_tune.parent, config)
    if config.words == SPECIAL or len({caption.clip_id for caption in held}) < 2:
        raise MimicapError(
            f"{captions}: there is too little to learn from. Some word must occur {training.min_word_count} times "
            "in the training captions, and two validation clips must have captions. Add captions."
        )
    log.info(f"{len(learnt):,} captions of {len(train_clips):,} clips, {len(config.words):,} words")

    # Beside the outputs and not among them, since Snakemake deletes a job's outputs before it reruns it.
    data = [captions, parses, tokens, treebank, fine_tune, *(pack.folder / INDEX for pack in packs.values())]
    run = [config.model_dump_json(), training.resume_key(), seed, *(sha256_of(p) for p in data if p)]
    resume = ResumeFile(model.with_name(RESUME), hashlib.sha256(repr(run).encode()).hexdigest(), save_every)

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
    resume.path.unlink(missing_ok=True)
    log.info(f"kept epoch {state.best_epoch}, with val_score {state.best_score:.2f}")


def _starting_point(folder: Path, wanted: ModelConfig) -> tuple[ModelConfig, Captioner]:
    config, captioner = load_checkpoint(folder)
    config.check_recipes(wanted.recipes, folder)
    if config.network != wanted.network:
        raise MimicapError(
            f"{folder}: its network is not this method's. To fine-tune it, give the method these settings: "
            f"{config.network.model_dump_json(exclude_defaults=True)}"
        )
    return config.model_copy(update={"viewing": wanted.viewing, "parser": wanted.parser}), captioner


def _syntax_vocabulary(network: Network, captions: list[Caption]) -> list[str]:
    if not network.syntax:
        return []
    # Exemplars will bring slots of new kinds, so the rarest are left out, to teach the unknown token.
    fewest = 3 if network.syntax == "slots" else 1
    return commonest((SYNTAX_READERS[network.syntax](caption.tree) for caption in captions), fewest)
