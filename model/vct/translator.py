"""The whole of Figure 2: video POS tagging and visual cue translation, with the ablations as settings."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.batch import Batch, Prompt, take
from mimicap.model.captioner import Captioner, State
from mimicap.model.layers import Dropout
from mimicap.model.options import VctOptions
from mimicap.model.vct.convcap import ConvCap, head
from mimicap.model.vct.cues import Cues, Seen, Sight, join


class Vct(Captioner):
    """`group_of_tag` gives each tag's component: 0 object, 1 motion, 2 property, 3 context."""

    outside: Tensor

    def __init__(
        self,
        options: VctOptions,
        widths: Mapping[str, int],
        words: int,
        group_of_tag: Sequence[int],
        motion_lstm: bool = False,
    ) -> None:
        super().__init__(widths)
        self.options = options
        width, dropout = options.width, options.dropout
        self.sight = Sight(widths, width, dropout)
        self.convcap = ConvCap(words, width, dropout, attend_last=options.words_from == "convcap")
        if options.words_from == "convcap":
            self.components = nn.ModuleList([head(width, words, dropout)])
            return

        self.cues = Cues(widths, width, dropout, motion_lstm)
        # An unsupervised gate is a tagger with one nameless tag a component.
        groups = torch.tensor(group_of_tag if options.tagging else range(len(Cues.WIDTHS)))
        self.register_buffer("outside", groups != torch.arange(len(Cues.WIDTHS))[:, None], persistent=False)
        self.tagger = head(width, len(groups), dropout)
        inputs = [share * width for share in Cues.WIDTHS]
        if options.words_from == "softmax":
            inputs = [sum(inputs) + len(groups)]
        self.components = nn.ModuleList(
            nn.Sequential(nn.Linear(size, width), nn.RReLU(), Dropout(dropout), nn.Linear(width, words))
            for size in inputs
        )

    def begin(self, prompt: Prompt) -> tuple[Seen, State]:
        video = self.standardised(prompt)
        seen = self.sight(video)
        if self.options.words_from != "convcap":
            seen = seen._replace(motion=self.cues.encode_motion(video))
        return take(seen, prompt.clip), self.convcap.first_state(len(prompt.clip))

    def step(self, context: Seen, state: State, words: Tensor, position: int) -> tuple[Tensor, State]:
        cues, log_weights, _, state = self.read(context, state, words[..., None])
        log_probs = torch.stack([each(cue).log_softmax(-1) for each, cue in zip(self.components, cues, strict=True)])
        return (log_probs + log_weights.movedim(-1, 0)[..., None]).logsumexp(0).squeeze(2), state  # Eq. 6

    def losses(self, batch: Batch, epoch: int = 0) -> dict[str, Tensor]:
        words, items = batch.words, len(batch.words.ids)
        cues, log_weights, log_tags, _ = self.read(*self.begin(batch.prompt), words.previous()[:, None])
        # Eq. 6 for the true word alone, so the mixture is never built over the whole vocabulary.
        log_probs = [
            -functional.cross_entropy(each(words.unpad(cue[:, 0])), words.unpad(words.ids), reduction="none")
            for each, cue in zip(self.components, cues, strict=True)
        ]
        mixed = (torch.stack(log_probs, -1) + words.unpad(log_weights[:, 0])).logsumexp(-1)
        terms = {"caption": -mixed.sum() / items}  # Eq. 5
        total = terms["caption"]
        if self.options.tagging:
            assert log_tags is not None and batch.tags is not None
            wrong = functional.nll_loss(words.unpad(log_tags[:, 0]), words.unpad(batch.tags), reduction="sum")
            terms["tagging"] = wrong / items  # Eq. 3
            terms["diversity"] = diversity_loss(log_tags[:, 0].exp(), words.mask)
            gamma = self.options.diversity_weight * math.exp(-self.options.diversity_decay * epoch)  # Eq. 9
            total = total + terms["tagging"] + gamma * terms["diversity"]  # Eq. 8
        return {**terms, "total": total}

    def explain(self, batch: Batch) -> dict[str, Tensor]:
        """The likeliest of the `tags` for each word, and the four `mixture` weights that chose it."""
        _, log_weights, log_tags, _ = self.read(*self.begin(batch.prompt), batch.words.previous()[:, None])
        said = {}
        if log_tags is not None and self.options.tagging:
            said["tags"] = log_tags[:, 0].argmax(-1)
        if self.options.words_from == "mixture":
            said["mixture"] = log_weights[:, 0].exp()
        return said

    def read(self, seen: Seen, state: State, words: Tensor) -> tuple[list[Tensor], Tensor, Tensor | None, State]:
        """After `words` [items, beams, length]: each component's input, log alpha, log p(tag), and the state."""
        context, embedded, state = self.convcap(words, state, seen.rgb.relu(), seen.local)
        certain = torch.zeros_like(context[..., :1])
        if self.options.words_from == "convcap":
            return [context], certain, None, state
        log_tags = self.tagger(context).log_softmax(-1)
        cues = self.cues(context, embedded, seen)
        if self.options.words_from == "softmax":
            return [torch.cat([join(*cues), log_tags.exp()], -1)], certain, log_tags, state
        log_weights = log_tags[..., None, :].masked_fill(self.outside, -torch.inf).logsumexp(-1)  # Eq. 7
        return cues, log_weights, log_tags, state


def diversity_loss(tag_probs: Tensor, mask: Tensor) -> Tensor:
    """Eq. 4, for `tag_probs` [items, length, tags].

    The sign function has no gradient, so a tag's presence is the chance that some word has it: 1 - prod(1 - p).
    """
    absent = (-(tag_probs * mask[..., None]).clamp(max=1 - 1e-6)).log1p().sum(1).exp()
    return (torch.linalg.vector_norm(absent, dim=-1) / mask.sum(1).sqrt()).mean()
