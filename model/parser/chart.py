"""Score every span's label and every word's tag, and find the best tree by CKY."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.parser.bert import Bert

NO_PHRASE = 0
DROPOUT = 0.2


@dataclass(frozen=True)
class ChartConfig:
    """A label is a chain of phrases over one span, outermost first, such as `S VP`. The first label is empty."""

    labels: list[str]
    tags: list[str]
    pieces: int
    width: int
    layers: int
    span_width: int = 256


def spans(words: int) -> Tensor:
    """The start and end of every span, (2, spans), in the order of the model's scores."""
    return torch.triu_indices(words + 1, words + 1, offset=1)


class ChartModel(nn.Module):
    """A batch holds sentences of one number of words, so only word pieces are ever padded."""

    def __init__(self, config: ChartConfig) -> None:
        super().__init__()
        self.config = config
        self.bert = Bert(config.pieces, config.width, config.layers)
        self.lstm = nn.LSTM(config.width, config.width // 2, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.tagger = nn.Linear(2 * config.width, len(config.tags))
        self.boundaries = nn.Linear(2 * config.width, 2 * config.span_width)
        self.span_norm = nn.LayerNorm(config.span_width)
        self.labeller = nn.Linear(config.span_width, len(config.labels))

    def forward(self, pieces: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of labels (batch, spans, labels) and of tags (batch, words, tags).

        `pieces` is (batch, pieces). `edges` is (batch, words + 2, 2): where the first and last piece of each
        word are, with [CLS] and [SEP] counted as words.
        """
        sentences = torch.arange(len(pieces), device=pieces.device)[:, None, None]
        words = self.dropout(self.bert(pieces)[sentences, edges].mean(2))
        context = self.dropout(self.lstm(words)[0])
        tags = self.tagger(torch.cat([words, context], -1)[:, 1:-1])
        # A boundary is read from the words on its two sides, once as a span's start and once as its end.
        as_start, as_end = self.boundaries(torch.cat([context[:, :-1], context[:, 1:]], -1)).float().chunk(2, -1)
        starts, ends = spans(tags.shape[1]).to(pieces.device)
        span_states = self.span_norm(as_start.index_select(1, starts) + as_end.index_select(1, ends))
        return self.labeller(functional.relu(span_states)).float(), tags.float()


def cky(logits: Tensor, words: int) -> tuple[Tensor, Tensor]:
    """The best tree of each sentence, from the logits of its labels, (batch, spans, labels).

    Returns each span's best label and the length of its best left part, both (batch, start, length). A span is
    worth its label's log odds against being no phrase. The whole sentence is always a phrase.
    """
    starts, ends = spans(words)
    odds = logits - logits[..., NO_PHRASE, None]
    odds[:, words - 1, NO_PHRASE] = -torch.inf
    by_start = torch.zeros(len(logits), words + 1, words + 1)
    labels = torch.zeros_like(by_start, dtype=torch.long)
    splits = torch.zeros_like(labels)
    by_start[:, starts, ends - starts], labels[:, starts, ends - starts] = odds.max(-1)
    # The same chart by (end, length), so that the left and the right parts of all spans of a length are slices.
    by_end = torch.zeros_like(by_start)
    by_end[:, 1:, 1] = by_start[:, :-1, 1]
    for length in range(2, words + 1):
        count = words - length + 1
        parts, split = (by_start[:, :count, 1:length] + by_end[:, length:, 1:length].flip(-1)).max(-1)
        by_start[:, :count, length] += parts
        by_end[:, length:, length] = by_start[:, :count, length]
        splits[:, :count, length] = split + 1
    return labels, splits
