"""The sentence syntactic encoder of Eq. 2."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.batch import PAD, UNKNOWN
from mimicap.model.layers import Lstm

REFERENCE_TREES, REFERENCE_LENGTH = 8, 64
LONGEST_MEMORY = 40  # in tokens: about four words' worth of tree


class SyntaxEncoder(nn.Module):
    """An LSTM whose states are centred and scaled by those that it gives a few fixed reference trees.

    Two thirds of a tree's tokens are brackets, so all trees' states start out nearly alike. The decoder then
    uses them as a bias, saturates its MLPs, and ignores the exemplar for thousands of steps. Centring leaves
    only what tells trees apart. It is one affine map for all inputs, which the linear layers that read the
    states could absorb, so the model is still the paper's, and no item depends on its batch.
    """

    reference: Tensor

    def __init__(self, tokens: int, embedding_width: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, embedding_width)
        self.lstm = Lstm(embedding_width, width, batch_first=True)
        self.register_buffer("reference", torch.randint(UNKNOWN, tokens, (REFERENCE_TREES, REFERENCE_LENGTH)))

        weights = {name: weight.detach() for name, weight in self.lstm.named_parameters()}
        nn.init.normal_(weights["weight_ih_l0"], std=embedding_width**-0.5)
        for gate in weights["weight_hh_l0"].chunk(4):
            nn.init.orthogonal_(gate)
        # Each unit starts with its own span of memory, so that some outlast the brackets between two words.
        write, forget, _, _ = weights["bias_ih_l0"].chunk(4)
        forget.uniform_(1, LONGEST_MEMORY).log_()
        write.copy_(-forget)

    def calibrate(self, ids: Tensor) -> None:
        """Take the reference from real trees, `ids` [items, length]."""
        spread = torch.linspace(0, len(ids) - 1, REFERENCE_TREES).long()
        self.reference.copy_(functional.pad(ids[spread], (0, REFERENCE_LENGTH - ids.shape[1]), value=PAD))

    def forward(self, ids: Tensor) -> Tensor:
        """[items, length] to H^s, [items, length, width]. Padding is on the right, so it reaches no real state."""
        mean, scale = self.statistics()
        return (self._states(ids) - mean) * scale

    def statistics(self) -> tuple[Tensor, Tensor]:
        usual, real = self._states(self.reference), (self.reference != PAD)[..., None]
        weights = real / real.sum()
        mean = (weights * usual).sum((0, 1))
        return mean, ((weights * (usual - mean).square()).sum((0, 1)).mean() + 1e-6).rsqrt()

    def _states(self, ids: Tensor) -> Tensor:
        return self.lstm(self.embedding(ids))[0].float()
