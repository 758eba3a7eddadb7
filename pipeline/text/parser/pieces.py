"""Words as BERT's word pieces, in the batches that the chart model reads."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor

from mimicap.model.parser.bert import PADDING

SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
# A word keeps its first pieces and its last, which holds its ending.
MAX_PIECES_A_WORD = 6


def can_occur(piece: str) -> bool:
    """Whether English that has been through the normaliser can hold this piece."""
    letters = piece.removeprefix("##")
    return piece in SPECIAL or piece in tuple("'-.,:") or (letters.isascii() and letters.isalnum())


class Pieces:
    def __init__(self, vocabulary: list[str]) -> None:
        self.vocabulary = vocabulary
        self.ids = {piece: number for number, piece in enumerate(vocabulary)}
        self._tokeniser = BertWordPieceTokenizer(self.ids)
        self._of_word = functools.lru_cache(100_000)(self._split)

    def encode(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """The chart model's `pieces` and `edges`, for sentences with one number of words."""
        rows, edges = [], []
        for words in sentences:
            row: list[int] = []
            for pieces in [self.ids["[CLS]"]], *map(self._of_word, words), [self.ids["[SEP]"]]:
                edges.append((len(row), len(row) + len(pieces) - 1))
                row += pieces
            rows.append(row)
        longest = max(map(len, rows))
        padded = [row + [PADDING] * (longest - len(row)) for row in rows]
        return torch.tensor(padded), torch.tensor(edges).view(len(rows), -1, 2)

    def batches(self, sentences: Sequence[Sequence[str]], size: int) -> Iterator[list[int]]:
        """Indices of sentences with one number of words, at most `size` words a batch unless one is longer."""
        by_length = defaultdict(list)
        for index, words in enumerate(sentences):
            by_length[len(words)].append(index)
        for length, indices in by_length.items():
            # Neighbours with as many pieces need no padding.
            indices.sort(key=lambda index: sum(len(self._of_word(word)) for word in sentences[index]))
            step = max(size // (length + 2), 1)
            yield from (indices[at : at + step] for at in range(0, len(indices), step))

    def _split(self, word: str) -> list[int]:
        pieces = self._tokeniser.encode(word, add_special_tokens=False).ids or [self.ids["[UNK]"]]
        return pieces[:-1][: MAX_PIECES_A_WORD - 1] + pieces[-1:]
