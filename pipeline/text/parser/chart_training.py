"""Train the parser `general`: first on MASC and GUM, then on those and the captions' trees that it believes."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from mimicap.model.parser.chart import NO_PHRASE, ChartConfig, ChartModel, spans
from mimicap.model.parser.quantise import dequantise, quantise
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.text.parser.augment import variant
from mimicap.pipeline.text.parser.chart_parser import predict_trees, save_chart_model
from mimicap.pipeline.text.parser.pieces import SPECIAL, Pieces, can_occur
from mimicap.pipeline.text.parser.repairs import repair
from mimicap.pipeline.text.parser.splits import Stretches, split_treebanks
from mimicap.pipeline.text.parser.style import read_restyled
from mimicap.pipeline.text.treebank import bracket_f1, sentence_of, tag_accuracy
from mimicap.pipeline.text.trees import Tree

log = logging.getLogger(__name__)
SEED = 1
LONGEST = 50
BATCH_WORDS = 600
ENCODER_RATE, HEAD_RATE = 3e-4, 3e-3
WARMUP_STEPS = 100
MASKED = 0.04
# A rarer label or tag is not learnt.
MIN_COUNT = 5
# In each epoch: the share of the captions that is read, and the shares of trees that are given as a variant.
CAPTION_SHARE, CAPTION_VARIANTS, GENERAL_VARIANTS = 0.4, 0.4, 0.15
# The last fiftieth of the captions is for validation.
CAPTIONS_HELD_OUT = 50
IGNORED = -100


def train(
    word_table: Path,
    masc: Path,
    gum: Path,
    captions: Path,
    folder: Path,
    validation: Stretches,
    test: Stretches,
    first_epochs: int,
    epochs: int,
) -> None:
    """Fine-tune the BERT in `word_table`. The epoch with the best validation score is kept in `folder`."""
    torch.manual_seed(SEED)
    random = Random(SEED)
    splits = split_treebanks({"masc": masc, "gum": gum}, validation, test)
    general = _trainable(splits.train)
    caption_trees = repair(_trainable(list(read_restyled(captions).values())))
    held_out = max(len(caption_trees) // CAPTIONS_HELD_OUT, 1)
    caption_trees, caption_validation = caption_trees[:-held_out], caption_trees[-held_out:]
    if not (general and caption_trees and splits.validation):
        raise MimicapError(f"{masc.parent}: too few trees to train and validate on. Give the whole treebanks.")
    log.info(f"{len(general):,} trees of general English, and {len(caption_trees):,} of captions")

    model, pieces = _from_pretrained(word_table, general + caption_trees)
    trainer = Trainer(model, pieces, random)
    best = -1.0
    for epoch in range(first_epochs + epochs):
        if epoch == first_epochs:
            caption_trees = _believed(model, pieces, caption_trees)
            log.info(f"{len(caption_trees):,} trees of captions have their verbs where the model expects them")
        trees = _with_variants(general, GENERAL_VARIANTS, random)
        if epoch < first_epochs:
            loss = trainer.run_epoch(trees, 1, 1)
        else:
            drawn = random.sample(caption_trees, round(CAPTION_SHARE * len(caption_trees)))
            left = first_epochs + epochs - epoch
            trees += _with_variants(drawn, CAPTION_VARIANTS, random)
            loss = trainer.run_epoch(trees, left / epochs, (left - 1) / epochs)
        scores = [*_validate(model, pieces, splits.validation), *_validate(model, pieces, caption_validation)]
        summary = "F1 {:.1f} and tags {:.1f} on general English, {:.1f} and {:.1f} on captions".format(*scores)
        log.info(f"epoch {epoch + 1}: loss {loss:.3f}, {summary}")
        if sum(scores) > best:
            best = sum(scores)
            save_chart_model(model, pieces, folder)


class Trainer:
    """Cross-entropy on every span's label and every word's tag."""

    def __init__(self, model: ChartModel, pieces: Pieces, random: Random) -> None:
        self.model, self.pieces, self.random = model, pieces, random
        encoder = [weight for weight in model.bert.parameters() if weight.requires_grad]
        heads = [weight for name, weight in model.named_parameters() if not name.startswith("bert.")]
        self.optimiser = torch.optim.AdamW([{"params": encoder}, {"params": heads}], betas=(0.9, 0.98), fused=True)
        self.steps = 0
        self.label_ids = {label: number for number, label in enumerate(model.config.labels)}
        self.tag_ids = {tag: number for number, tag in enumerate(model.config.tags)}
        # Without these instructions bfloat16 is emulated, and far slower than float32.
        self.bfloat16 = torch.cpu._is_avx512_bf16_supported()

    def run_epoch(self, trees: list[Tree], first_rate: float, last_rate: float) -> float:
        """The mean loss a word. The rates are shares of the full learning rate, with a straight line between."""
        self.model.train()
        self.random.shuffle(trees)
        sentences = list(map(sentence_of, trees))
        batches = list(self.pieces.batches(sentences, BATCH_WORDS))
        self.random.shuffle(batches)
        total = 0.0
        for done, batch in enumerate(batches):
            loss = self._loss([trees[index] for index in batch])
            # Divided by a constant, so that a word in a small batch weighs no more than any other.
            (loss / BATCH_WORDS).backward()
            self._step(first_rate + (last_rate - first_rate) * done / len(batches))
            total += loss.item()
        return total / sum(map(len, sentences))

    def _loss(self, trees: list[Tree]) -> Tensor:
        pieces, edges = self.pieces.encode(list(map(sentence_of, trees)))
        is_word = pieces >= len(SPECIAL)
        masked = pieces.masked_fill(is_word & (torch.rand(pieces.shape) < MASKED), self.pieces.ids["[MASK]"])
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            label_logits, tag_logits = self.model(masked, edges)
        labels, tags = self._targets(trees)
        label_loss = functional.cross_entropy(label_logits.flatten(0, 1), labels.flatten(), reduction="sum")
        return label_loss + functional.cross_entropy(tag_logits.flatten(0, 1), tags.flatten(), reduction="sum")

    def _targets(self, trees: list[Tree]) -> tuple[Tensor, Tensor]:
        tags = torch.tensor([[self.tag_ids.get(leaf.label, IGNORED) for leaf in tree.leaves()] for tree in trees])
        words = tags.shape[1]
        chart = torch.full((len(trees), words + 1, words + 1), NO_PHRASE).numpy()
        for row, tree in enumerate(trees):
            for label, start, end in _chains(tree.children, 0):
                chart[row, start, end] = self.label_ids.get(label, IGNORED)
        starts, ends = spans(words)
        return torch.from_numpy(chart)[:, starts, ends], tags

    def _step(self, rate: float) -> None:
        self.steps += 1
        for group, full_rate in zip(self.optimiser.param_groups, (ENCODER_RATE, HEAD_RATE), strict=True):
            group["lr"] = full_rate * rate * min(self.steps / WARMUP_STEPS, 1)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 2.0, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()


def _from_pretrained(word_table: Path, trees: list[Tree]) -> tuple[ChartModel, Pieces]:
    vocabulary = (word_table / "vocab.txt").read_text(encoding="utf-8").split("\n")
    kept = [row for row, piece in enumerate(vocabulary) if can_occur(piece)]
    weights = load_file(word_table / "model.safetensors")
    labels = Counter(label for tree in trees for label, _, _ in _chains(tree.children, 0))
    tags = Counter(leaf.label for tree in trees for leaf in tree.leaves())
    config = ChartConfig(
        labels=["", *sorted(label for label, count in labels.items() if count >= MIN_COUNT)],
        tags=sorted(tag for tag, count in tags.items() if count >= MIN_COUNT),
        pieces=len(kept),
        width=weights["embeddings.word_embeddings.weight"].shape[1],
        layers=sum(name.endswith("intermediate.dense.weight") for name in weights),
    )
    model = ChartModel(config)
    model.bert.load_pretrained(weights, kept)
    # The word table is frozen, so it is rounded now as it will be stored, and training allows for that.
    model.load_state_dict(dequantise(quantise({"bert.pieces": model.bert.pieces})), strict=False)
    # Few spans are phrases. Starting from that saves the first steps from learning it through the encoder.
    model.labeller.bias.data[NO_PHRASE] = 6
    return model, Pieces([vocabulary[row] for row in kept])


def _chains(trees: tuple[Tree, ...], start: int) -> Iterator[tuple[str, int, int]]:
    """Each span that is a phrase, with the labels of all the phrases over it, outermost first."""
    for tree in trees:
        end = start + len(sentence_of(tree))
        if tree.children:
            labels = [tree.label]
            while len(tree.children) == 1 and tree.children[0].children:
                tree = tree.children[0]
                labels.append(tree.label)
            yield " ".join(labels), start, end
            yield from _chains(tree.children, start)
        start = end


def _trainable(trees: list[Tree]) -> list[Tree]:
    return [tree for tree in dict.fromkeys(trees) if len(sentence_of(tree)) <= LONGEST]


def _with_variants(trees: list[Tree], share: float, random: Random) -> list[Tree]:
    return [variant(tree, random) if random.random() < share else tree for tree in trees]


@torch.inference_mode()
def _believed(model: ChartModel, pieces: Pieces, trees: list[Tree]) -> list[Tree]:
    """Drop the trees in which the model, taught by people's tags, is sure that a verb was missed or made up.

    The automatic parser often took `a dog runs` for a noun phrase.
    """
    model.eval()
    verb_tags = torch.tensor([tag.startswith("VB") for tag in model.config.tags])
    sentences = list(map(sentence_of, trees))
    kept = []
    for batch in pieces.batches(sentences, BATCH_WORDS):
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            _, tag_logits = model(*pieces.encode([sentences[index] for index in batch]))
        chance_of_verb = tag_logits.softmax(-1)[..., verb_tags].sum(-1)
        is_verb = torch.tensor([[leaf.label.startswith("VB") for leaf in trees[index].leaves()] for index in batch])
        doubted = torch.where(is_verb, chance_of_verb < 0.03, chance_of_verb > 0.7).any(1)
        kept += [trees[index] for index, is_doubted in zip(batch, doubted.tolist(), strict=True) if not is_doubted]
    return kept


def _validate(model: ChartModel, pieces: Pieces, gold: list[Tree]) -> tuple[float, float]:
    pairs = list(zip(gold, predict_trees(model, pieces, list(map(sentence_of, gold))), strict=True))
    return bracket_f1(pairs), tag_accuracy(pairs)
