"""What search adds to a word's log-probability.

Likelihood alone fills a strange form with the commonest words, again and again. Three small models, learnt beside
the decoder, say which words tell something of this video, which are sure to be read in the slot's role,
and how rare each is. The first two favour rare words, which read badly and worse when they are said twice.
"""

import torch
from torch import Tensor, nn

from mimicap.model.batch import END, PAD
from mimicap.model.options import Steering

ROLE_WIDTH = 32
# In nats. Words less surprising than the first, such as `a`, may recur freely, and those past the second pay in full.
FREE_TO_REPEAT, NOT_TO_REPEAT = 2.5, 4.5
# Adam moves a bias by about the learning rate a step, and log-frequencies span ten nats.
PRIOR_SCALE = 10.0


class Preferences(nn.Module):
    def __init__(self, width: int, words: int, syntax_tokens: int) -> None:
        super().__init__()
        self.prior = nn.Parameter(torch.zeros(words))
        self.topic = nn.Sequential(nn.Linear(width, width // 2), nn.Linear(width // 2, words, bias=False))
        self.role_embedding = nn.Embedding(words, ROLE_WIDTH)
        self.role = nn.Linear(ROLE_WIDTH, 2 * syntax_tokens)

    def losses(self, gist: Tensor, roles: Tensor, words: Tensor) -> dict[str, Tensor]:
        """-log P(word), -log P(word | video) and -log P(role | word), for `words` [items, length]."""
        real = (words != PAD) & (words != END)
        prior, topic = self._unigrams(gist)
        terms = {
            "prior": -prior.index_select(0, words.flatten()).view_as(words),
            "topic": -topic.gather(1, words),
            "role": -self._roles(self.role_embedding(words)).gather(3, roles[..., None]).sum((2, 3)),
        }
        return {name: (term * real).sum() / len(words) for name, term in terms.items()}

    def forward(self, gist: Tensor, roles: Tensor, said: Tensor, steering: Steering) -> Tensor:
        """[items, beams, vocabulary], from the slot's `roles` [items, 2] and what was `said` [items, beams, so far]."""
        prior, topic = self._unigrams(gist)
        # The word's share of the divergence between this video's words and all videos'.
        telling = (topic.exp() * (topic - prior).clamp(min=0)).sqrt()
        usual = self._roles(self.role_embedding.weight)
        tag, place = (usual[:, part].index_select(1, roles[:, part]).mT for part in range(2))
        fresh = (steering.content_bonus * telling)[:, None].repeat(1, said.shape[1], 1)
        rarity = ((-prior - FREE_TO_REPEAT) / (NOT_TO_REPEAT - FREE_TO_REPEAT)).clamp(0, 1)
        bonus = fresh.scatter_(2, said, -steering.repeat_penalty * rarity[said])
        always = steering.tag_bonus * tag + steering.place_bonus * place + steering.common_bonus * prior
        return bonus.add_(always[:, None]).masked_fill_(roles[:, :1, None] == PAD, 0)

    def _roles(self, embedded: Tensor) -> Tensor:
        """log P(tag | word) and log P(place | word), [..., 2, syntax tokens]."""
        return self.role(embedded).unflatten(-1, (2, -1)).log_softmax(-1)

    def _unigrams(self, gist: Tensor) -> tuple[Tensor, Tensor]:
        """log P(word) [vocabulary], and log P(word | video) [items, vocabulary]."""
        prior = (PRIOR_SCALE * self.prior).log_softmax(-1)
        return prior, (prior.detach() + self.topic(gist)).log_softmax(-1)
