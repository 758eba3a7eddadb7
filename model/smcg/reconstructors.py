"""The two reconstructors of section 3.3, which read the decoder's hidden states in training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.attention import AdditiveAttention
from mimicap.model.batch import Padded, Tokens
from mimicap.model.smcg.attentive_lstm import attentive_lstm
from mimicap.model.smcg.cells import gate_bias


class Reconstructor(nn.Module):
    """Eq. 7 and 8: an LSTM whose input is an attentive summary of the decoder's states, and a linear read-out."""

    def __init__(self, width: int, attention_width: int, outputs: int) -> None:
        super().__init__()
        self.attention = AdditiveAttention(width, width, attention_width)
        self.from_summary = nn.Linear(width, 4 * width, bias=False)
        self.from_hidden = nn.Linear(width, 4 * width, bias=False)
        self.bias = gate_bias(width)
        self.read_out = nn.Linear(width, outputs)

    def unroll(self, decoded: Padded, added: Tensor) -> Tensor:
        """Hidden states [items, steps, width]. `added` [items or 1, steps, 4 x width] joins each step's gates."""
        # W (sum of a h) = sum of a (W h), and a caption has fewer words than there are steps here.
        memory = self.attention.remember(*decoded)._replace(values=self.from_summary(decoded.values))
        return attentive_lstm(self.attention, memory, self.from_hidden.weight, added)


class VideoReconstructor(Reconstructor):
    def forward(self, decoded: Padded, frames: Padded) -> Tensor:
        """Eq. 10, the mean Euclidean distance to each item's `frames` [items, frames, feature width]."""
        rebuilt = self.read_out(self.unroll(decoded, self.bias.expand(1, frames.values.shape[1], -1)))
        distances = torch.linalg.vector_norm(rebuilt.to(self.bias.dtype) - frames.values, dim=-1, keepdim=True)
        return Padded(distances, frames.mask).mean().mean()


class SyntaxReconstructor(Reconstructor):
    def __init__(self, width: int, attention_width: int, tokens: int, embedding_width: int) -> None:
        super().__init__(width, attention_width, tokens)
        self.embedding = nn.Embedding(tokens, embedding_width)
        self.from_token = nn.Linear(embedding_width, 4 * width, bias=False)

    def forward(self, decoded: Padded, syntax: Tokens) -> Tensor:
        """-log P(S) in Eq. 9, teacher-forced on the previous token."""
        table = self.from_token(self.embedding.weight) + self.bias  # far fewer rows than the batch has tokens
        states = self.unroll(decoded, functional.embedding(syntax.previous(), table))
        logits = self.read_out(syntax.unpad(states))
        return functional.cross_entropy(logits, syntax.unpad(syntax.ids), reduction="sum") / len(states)
