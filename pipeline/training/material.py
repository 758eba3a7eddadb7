"""All that a training run learns from and is validated on, read and checked."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from mimicap.model.captioner import Captioner
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.downloads import sha256_of
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.packs import Pack, open_packs, usable_clips
from mimicap.pipeline.training.checkpoint import ModelConfig, load_checkpoint
from mimicap.pipeline.training.examples import Caption, read_captions
from mimicap.pipeline.training.grammar import sentences_of
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.prompts import SYNTAX_READERS
from mimicap.pipeline.training.settings import FeatureConfig, Training
from mimicap.pipeline.training.vocabulary import SPECIAL, commonest


class Material(NamedTuple):
    config: ModelConfig
    packs: dict[str, Pack]
    train_clips: list[str]
    learnt: list[Caption]
    held: list[Caption]
    sentences: list[Caption]  # a treebank's, with no video
    fine_tune: Path | None
    initial: Captioner | None

    def digest(self) -> str:
        """It changes with whatever could change the weights. No test clip could, nor where any file lies."""
        places = {"viewing": {"backbones"}, "parser": True}
        config = self.config.model_dump(mode="json", exclude_defaults=True, exclude=places)  # type: ignore[arg-type]
        start = self.fine_tune and sha256_of(self.fine_tune)
        text = [type(self.config.network).__name__, config, start, self.learnt, self.held, self.sentences]
        digest = hashlib.sha256(json.dumps(text, sort_keys=True).encode())
        for clip in dict.fromkeys(caption.clip_id for caption in self.learnt + self.held):
            for pack in self.packs.values():
                digest.update(hashlib.sha256(pack.vectors_of(clip).data).digest())
        return digest.hexdigest()


def read_material(
    captions: Path,
    frames: Path,
    network: Network,
    training: Training,
    viewing: FeatureConfig,
    motion: Path | None = None,
    local: Path | None = None,
    parses: Path | None = None,
    tokens: Path | None = None,
    treebank: Path | None = None,
    fine_tune: Path | None = None,
) -> Material:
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
    return Material(config, packs, train_clips, learnt, held, sentences, fine_tune, initial)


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
