"""Fluency: the perplexity of the captions under a language model that has nothing to do with the captioner."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.text.normalise import normalise

log = logging.getLogger(__name__)
BATCH = {"cpu": 32, "cuda": 256}


def measure(
    predictions: Path, language_model: Path, name: str, clips: int | None, fluency: Path, device: str = "auto"
) -> None:
    """The stage. With `clips`, it reads only that many, chosen by a hash of their ids, so the same for each method."""
    rows = tables.PREDICTIONS.read(predictions, ["clip_id", "number", "caption"]).to_pylist()
    ids = {row["clip_id"] for row in rows}
    chosen = set(sample_of(ids, clips))
    rows = [row for row in rows if row["clip_id"] in chosen]
    with acquire_device(device) as claimed:
        found = surprisals([as_sentence(row["caption"]) for row in rows], language_model, claimed)
    measured = [row | {"nats": nats, "tokens": tokens} for row, (nats, tokens) in zip(rows, found, strict=True)]
    sample = f"@{len(chosen)}" if len(chosen) < len(ids) else ""
    tables.FLUENCY.write(fluency, measured, {"language_model": name + sample})
    log.info(f"read {len(rows):,} captions of {len(chosen):,} clips")


def as_sentence(caption: str) -> str:
    """Normalised text as the model has met text: `a dog 's ball` is `A dog's ball.`"""
    joined = re.sub(r" (?='|n't\b)", "", normalise(caption))
    return f"{joined[:1].upper()}{joined[1:]}."


@torch.inference_mode()
def surprisals(sentences: Sequence[str], folder: Path, device: torch.device) -> list[tuple[float, int]]:
    """Each sentence's negative log-likelihood in nats, from the start of a text, and its number of tokens."""
    transformers.logging.disable_progress_bar()
    try:
        tokeniser = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, local_files_only=True, dtype=torch.float32)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise MimicapError(f"{folder}: not a causal language model ({cause}). Correct `fluency`.") from error
    model = torch.nn.Module.to(model.eval(), device)
    start = tokeniser.eos_token_id if tokeniser.bos_token_id is None else tokeniser.bos_token_id
    by_length: dict[int, dict[str, list[int]]] = {}
    for sentence in sorted(set(sentences)):
        ids = tokeniser.encode(sentence, add_special_tokens=False)
        by_length.setdefault(len(ids), {})[sentence] = [start, *ids]
    size = BATCH[device.type]
    groups = [list(group.items()) for group in by_length.values()]
    batches = [dict(group[at : at + size]) for group in groups for at in range(0, len(group), size)]
    found: dict[str, tuple[float, int]] = {}
    for batch in progress(batches, "batches read", len(batches)):
        tokens = torch.tensor(list(batch.values()), device=device)
        log_probs = model(tokens[:, :-1], use_cache=False).logits.log_softmax(-1)
        nats = -log_probs.gather(2, tokens[:, 1:, None]).sum((1, 2))
        found |= {text: (own, tokens.shape[1] - 1) for text, own in zip(batch, nats.tolist(), strict=True)}
    return [found[sentence] for sentence in sentences]
