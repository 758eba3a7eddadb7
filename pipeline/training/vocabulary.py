"""Tokens to numbers and back."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from mimicap.model.batch import PAD, UNKNOWN

SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]


def commonest(sequences: Iterable[Sequence[str]], min_count: int = 1) -> list[str]:
    """A vocabulary: the special tokens, then each token seen `min_count` times, commonest first."""
    counts = Counter(token for sequence in sequences for token in sequence)
    return SPECIAL + sorted((t for t, count in counts.items() if count >= min_count), key=lambda t: (-counts[t], t))


class Encoded:
    """Many token sequences as numbers in one flat array, from which padded batches are cut without a loop."""

    def __init__(self, sequences: Iterable[Sequence[str]], vocabulary: Sequence[str]) -> None:
        number = {token: at for at, token in enumerate(vocabulary)}
        flat: list[int] = []
        ends = [0]
        for sequence in sequences:
            flat += [number.get(token, UNKNOWN) for token in sequence]
            ends.append(len(flat))
        self._flat, self._starts, self.lengths = np.array(flat, np.int32), np.array(ends[:-1]), np.diff(ends)

    def padded(self, rows: np.ndarray) -> Tensor:
        steps = np.arange(self.lengths[rows].max())
        ids = self._flat.take(self._starts[rows, None] + steps, mode="clip")
        return torch.from_numpy(np.where(steps < self.lengths[rows, None], ids, PAD)).long()
