"""The network that fills an exemplar's slots, one word a slot.

Its syntax is `SLOT_TOKENS` tokens for each slot, of which the first two are its role: its tag and its place.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.attention import Memory
from mimicap.model.batch import END, PAD, Batch, Padded, Prompt, take
from mimicap.model.captioner import Captioner, State
from mimicap.model.layers import Dropout, Lstm
from mimicap.model.options import SLOT_TOKENS, ScaffoldOptions, Steering
from mimicap.model.scaffold.preferences import Preferences


class Context(NamedTuple):
    """Each has a row an item. `plan` and `roles` have one more slot than the longest exemplar, for END."""

    frames: Memory
    gist: Tensor  # [items, width], the whole clip
    plan: Tensor  # [items, slots + 1, width]: each slot, and those after it
    roles: Tensor  # [items, slots + 1, 2], PAD once the slots have run out


class Scaffold(Captioner):
    is_end: Tensor

    def __init__(self, options: ScaffoldOptions, widths: Mapping[str, int], words: int, syntax_tokens: int) -> None:
        super().__init__(widths)
        width, half = options.width, options.width // 2
        self.dropout, self.frame_dropout = Dropout(options.dropout), Dropout(options.frame_dropout)
        # Frames are read one by one, so a model that learnt from a few stills can be shown thirty.
        self.frame_encoder = nn.Linear(widths["frames"], width)
        self.slot_embedding = nn.Embedding(syntax_tokens, half)
        self.look_ahead = Lstm(half, width - half, batch_first=True)
        self.embedding = nn.Embedding(words, width)
        self.from_plan = nn.Linear(2 * width, width)
        self.decoder = Lstm(width, width, batch_first=True)
        self.query = nn.Linear(width, width, bias=False)
        self.merge = nn.Linear(3 * width, width)
        self.norm = nn.LayerNorm(width)
        self.bias = nn.Parameter(torch.zeros(words))
        self.register_buffer("is_end", torch.arange(words) == END, persistent=False)
        self.preferences = Preferences(width, words, syntax_tokens)
        nn.init.normal_(self.slot_embedding.weight, std=SLOT_TOKENS**-0.5)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)

    def begin(self, prompt: Prompt) -> tuple[Context, State]:
        assert prompt.syntax is not None
        frames = self.standardised(prompt)["frames"]
        frames = Padded(functional.gelu(self.frame_encoder(self.frame_dropout(frames.values))), frames.mask)
        video = take((Memory.of(frames.values, *frames), frames.mean()), prompt.clip)
        slots = functional.pad(prompt.syntax.ids, (0, SLOT_TOKENS), value=PAD).unflatten(1, (-1, SLOT_TOKENS))
        zeros = self.bias.new_zeros(len(slots), 1, self.decoder.hidden_size)
        return Context(*video, self._plan(slots), slots[..., :2]), (zeros, zeros)

    def step(self, context: Context, state: State, words: Tensor, position: int) -> tuple[Tensor, State]:
        plan = context.plan[:, position, None].expand(-1, words.shape[1], -1)
        inputs = self._inputs(context, words, plan).flatten(0, 1)[:, None]
        _, state = self.decoder(inputs, tuple(part.flatten(0, 1)[None].contiguous() for part in state))
        hidden, cell = (part[0].unflatten(0, words.shape) for part in state)
        log_probs = self._logits(self._outputs(context, hidden, plan)).log_softmax(-1)
        certain_end = torch.where(self.is_end, 0.0, -torch.inf)
        return torch.where(context.roles[:, position, :1, None] == PAD, certain_end, log_probs), (hidden, cell)

    def steer(self, context: Context, log_probs: Tensor, paths: Tensor, steering: Steering) -> Tensor:
        said = paths[..., 1:]
        return log_probs + self.preferences(context.gist, context.roles[:, said.shape[-1]], said, steering)

    def losses(self, batch: Batch, epoch: int = 0) -> dict[str, Tensor]:
        context, _ = self.begin(batch.prompt)
        words = batch.words
        plan, roles = (part[:, : words.ids.shape[1]] for part in (context.plan, context.roles))
        hidden, _ = self.decoder(self._inputs(context, words.previous(), plan))
        logits = self._logits(words.unpad(self._outputs(context, hidden, plan)))
        # END costs nothing, since the slots say when it comes.
        caption = functional.cross_entropy(logits, words.unpad(words.ids), ignore_index=END, reduction="sum")
        terms = {"caption": caption / len(words.ids), **self.preferences.losses(context.gist, roles, words.ids)}
        return terms | {"total": torch.stack(list(terms.values())).sum()}

    def _plan(self, slots: Tensor) -> Tensor:
        """[items, slots, SLOT_TOKENS] to [items, slots, width]. The LSTM reads from the last real slot backwards."""
        own = self.slot_embedding(slots).sum(2)
        last = (slots[..., 0] != PAD).sum(1, keepdim=True) - 1
        positions = torch.arange(slots.shape[1], device=slots.device)
        mirror = ((last - positions) % len(positions))[..., None]  # reverses the real slots, and undoes itself
        ahead, _ = self.look_ahead(own.take_along_dim(mirror, 1))
        return torch.cat([own, ahead.take_along_dim(mirror, 1).to(own.dtype)], -1)

    def _inputs(self, context: Context, previous: Tensor, plan: Tensor) -> Tensor:
        given = torch.cat([plan, context.gist[:, None].expand_as(plan)], -1)
        return self.dropout(self.embedding(previous) * plan.shape[-1] ** 0.5 / 2 + self.from_plan(given))

    def _outputs(self, context: Context, hidden: Tensor, plan: Tensor) -> Tensor:
        keys, values, bias = context.frames
        seen = (self.query(hidden) @ keys.mT * keys.shape[-1] ** -0.5 + bias).softmax(-1) @ values
        return self.norm(functional.gelu(self.merge(self.dropout(torch.cat([hidden, seen, plan], -1)))))

    def _logits(self, outputs: Tensor) -> Tensor:
        """The words' embeddings serve as the classifier too."""
        bias = self.bias.masked_fill(self.is_end, -torch.inf)
        return functional.linear(self.dropout(outputs), self.embedding.weight, bias)
