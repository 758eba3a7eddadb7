"""Any image-text-to-text model of `transformers`, run on this machine.

The frames are most of the cost, so they are read once, and every question goes on from a copy of that key-value
cache. `generate` cannot do so for a batch of prompts of different lengths, hence the loop here.
"""

import copy
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.drafting.loading import load
from mimicap.pipeline.drafting.questions import TEMPERATURE, Answer, Question

BATCH = 32
# Sampling leaves out tokens with less than MIN_P of the likeliest one's probability, and all but the TOP_K first.
MIN_P, TOP_K = 0.1, 20
# It stands for a prompt in the chat template, to find where the part that all questions share ends.
PLACEHOLDER = "PROMPT-GOES-HERE"


@dataclass
class _Row:
    """One answer being written. `pending` is what is left of its prompt, and `generator` is None for a greedy one."""

    question: Question
    pending: list[int]
    generator: torch.Generator | None
    tokens: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)


class LocalModel:
    def __init__(self, source: str | Path, device: str | torch.device) -> None:
        self.device = torch.device(device)
        self.processor, self.model = load(transformers.AutoModelForImageTextToText, source, self.device, "model")
        if not getattr(self.processor, "chat_template", None) or self.model.config.is_encoder_decoder:
            raise MimicapError(f"{source}: it is not a chat model. Set `model` to a decoder that has a chat template.")
        self.tokenizer = self.processor.tokenizer
        ends = self.model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        _without_tiles(self.processor.image_processor)
        self._frames: Sequence[np.ndarray] = []
        self._cache: Any = None

    def answer(self, frames: Sequence[np.ndarray], questions: Sequence[Question]) -> Iterator[list[Answer]]:
        shared = self._chat(len(frames), PLACEHOLDER).partition(PLACEHOLDER)[0].rstrip(" ")
        rows = []
        for question in questions:
            chat = self._chat(len(frames), question.prompt)
            # An answer's first word follows `Assistant:` after a space, and a new line without one.
            space = " " if question.opening and chat.endswith(":") else ""
            rest = chat.removeprefix(shared) + space + question.opening
            tokens = self.tokenizer.encode(rest, add_special_tokens=False)
            rows += [_Row(question, list(tokens), _generator(question, sample)) for sample in range(question.samples)]
        self._read(frames, shared)
        for first in range(0, len(rows), BATCH):
            self._generate(rows[first : first + BATCH])
        answers = map(self._answer, rows)
        for question in questions:
            yield list(islice(answers, question.samples))

    def _chat(self, images: int, prompt: str) -> str:
        # A user's text must stay text: `<image>` in an exemplar would ask for one more frame.
        for special in self.tokenizer.all_special_tokens:
            prompt = prompt.replace(special, " ")
        content = [*[{"type": "image"}] * images, {"type": "text", "text": prompt}]
        messages = [{"role": "user", "content": content}]
        return self.processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)

    @torch.inference_mode()
    def _read(self, frames: Sequence[np.ndarray], shared: str) -> None:
        """Fill the cache with the chat up to the prompt, unless it holds these frames already."""
        same = len(frames) == len(self._frames) and all(map(np.array_equal, frames, self._frames))
        if same and self._cache is not None:
            return
        images = [[Image.fromarray(frame) for frame in frames]] if frames else None
        begun = bool(self.tokenizer.bos_token) and shared.startswith(self.tokenizer.bos_token)
        inputs = self.processor(text=[shared], images=images, add_special_tokens=not begun, return_tensors="pt")
        inputs = inputs.to(self.device, dtype=self.model.dtype)
        if hasattr(self.model.base_model, "rope_deltas"):  # Qwen-VL would apply the last images' offset to mere text
            self.model.base_model.rope_deltas = None
        self._cache = self.model(**inputs, use_cache=True, logits_to_keep=1).cache
        self._frames = [frame.copy() for frame in frames]

    @torch.inference_mode()
    def _generate(self, rows: list[_Row]) -> None:
        """Rows move in step, so none is padded: one with a longer prompt is still reading while others write."""
        cache = copy.deepcopy(self._cache)
        shortest = min(len(row.pending) for row in rows)
        # Samples of one question read their prompt once between them.
        heads = [tuple(row.pending[:shortest]) for row in rows]
        inputs = list(dict.fromkeys(heads))
        sources = [inputs.index(head) for head in heads]
        for row in rows:
            del row.pending[:shortest]
        cache.reorder_cache(torch.zeros(len(inputs), dtype=torch.long))
        while rows:
            ids = torch.tensor(inputs, device=self.device)
            logits = self.model(input_ids=ids, cache=cache, use_cache=True, logits_to_keep=1).logits[:, -1]
            likeliest = logits.float().softmax(-1).topk(TOP_K)
            probabilities, tokens = likeliest.values.cpu(), likeliest.indices.tolist()
            going = []
            for row, source in zip(rows, sources, strict=True):
                token = row.pending.pop(0) if row.pending else self._write(row, probabilities[source], tokens[source])
                if token is not None:
                    going.append((row, (source, token)))
            # Rows that have said the same so far share a line of the batch.
            steps = list(dict.fromkeys(step for _, step in going))
            kept = [source for source, _ in steps]
            if kept and kept != list(range(len(inputs))):
                cache.reorder_cache(torch.tensor(kept))
            rows, sources = [row for row, _ in going], [steps.index(step) for _, step in going]
            inputs = [(token,) for _, token in steps]

    def _write(self, row: _Row, probabilities: torch.Tensor, tokens: list[int]) -> int | None:
        """Choose the row's next token, or None at its end."""
        rank = 0
        if row.generator:
            weights = (probabilities / probabilities[0]) ** (1 / TEMPERATURE)
            rank = int(torch.multinomial(weights * (weights >= MIN_P), 1, generator=row.generator))
        token = tokens[rank]
        if token in self.ends or set(self.tokenizer.decode([token])) & set(row.question.stop):
            return None
        row.tokens.append(token)
        row.probabilities.append(float(probabilities[rank]))
        return token if len(row.tokens) < row.question.max_tokens else None

    def _answer(self, row: _Row) -> Answer:
        """A word's probability is the product of its tokens'. The opening's words are certain."""
        opening = self.tokenizer.encode(row.question.opening, add_special_tokens=False)
        text = row.question.opening
        by_word = [1.0] * len(text.split())
        for count, probability in enumerate(row.probabilities, 1):
            text = self.tokenizer.decode(opening + row.tokens[:count], skip_special_tokens=True)
            words = len(text.split())
            by_word += [1.0] * (words - len(by_word))
            if by_word:
                by_word[-1] *= probability
        return Answer(text.strip(), [round(probability, 4) for probability in by_word[: len(text.split())]])


def _generator(question: Question, sample: int) -> torch.Generator | None:
    """Each sample has a seed of its own, so that it does not depend on what else is in the batch."""
    return torch.Generator().manual_seed(zlib.crc32(f"{sample} {question.prompt}".encode())) if sample else None


def _without_tiles(image_processor: Any) -> None:
    """SmolVLM and Idefics enlarge an image and cut it into 17 tiles, to read documents. A frame needs one."""
    if getattr(image_processor, "do_image_splitting", False):
        image_processor.do_image_splitting = False
        if tile := getattr(image_processor, "max_image_size", None):
            image_processor.size = type(image_processor.size)(**dict(tile))
