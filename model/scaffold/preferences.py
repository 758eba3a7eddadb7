"""What search adds to a word's log-probability.

Likelihood alone fills a strange form with the commonest words, again and again. Three small models, learnt beside
the decoder, say which words tell something of this video, which are sure to be read as the slot's part of speech,
and which are too rare to say twice.
"""

import torch
from torch import Tensor, nn

from mimicap.model.batch import END, PAD
from mimicap.model.options import Steering

TAG_WIDTH = 32
# In nats. Words less surprising than the first, such as `a`, may recur freely, and those past the second pay in full.
FREE_TO_REPEAT, NOT_TO_REPEAT = 2.5, 4.5
# Adam moves a bias by about the learning rate a step, and log-frequencies span ten nats.
PRIOR_SCALE = 10.0


class Preferences(nn.Module):
    def __init__(self, width: int, words: int, syntax_tokens: int) -> None:
        super().__init__()
        self.prior = nn.Parameter(torch.zeros(words))
        self.topic = nn.Sequential(nn.Linear(width, width // 2), nn.Linear(width // 2, words, bias=False))
        self.tagger = nn.Sequential(nn.Embedding(words, TAG_WIDTH), nn.Linear(TAG_WIDTH, syntax_tokens))

    def losses(self, gist: Tensor, tags: Tensor, words: Tensor) -> dict[str, Tensor]:
        """-log P(word), -log P(word | video) and -log P(tag | word), from `tags` and `words` [items, length]."""
        real = (words != PAD) & (words != END)
        prior, topic = self._unigrams(gist)
        terms = {
            "prior": -prior.index_select(0, words.flatten()).view_as(words),
            "topic": -topic.gather(1, words),
            "tagging": -self.tagger(words).log_softmax(-1).gather(2, tags[..., None])[..., 0],
        }
        return {name: (term * real).sum() / len(words) for name, term in terms.items()}

    def forward(self, gist: Tensor, tags: Tensor, said: Tensor, steering: Steering) -> Tensor:
        """[items, beams, vocabulary], from the slot's `tags` [items] and the words `said` [items, beams, so far]."""
        prior, topic = self._unigrams(gist)
        # The word's share of the divergence between this video's words and all videos'.
        telling = (topic.exp() * (topic - prior).clamp(min=0)).sqrt()
        fit = self.tagger[1](self.tagger[0].weight).log_softmax(-1).mT.index_select(0, tags)
        fresh = (steering.content_bonus * telling)[:, None].repeat(1, said.shape[1], 1)
        rarity = ((-prior - FREE_TO_REPEAT) / (NOT_TO_REPEAT - FREE_TO_REPEAT)).clamp(0, 1)
        bonus = fresh.scatter_(2, said, -steering.repeat_penalty * rarity[said])
        return bonus.add_(steering.tag_bonus * fit[:, None]).masked_fill_(tags[:, None, None] == PAD, 0)

    def _unigrams(self, gist: Tensor) -> tuple[Tensor, Tensor]:
        """log P(word) [vocabulary], and log P(word | video) [items, vocabulary]."""
        prior = (PRIOR_SCALE * self.prior).log_softmax(-1)
        return prior, (prior.detach() + self.topic(gist)).log_softmax(-1)
