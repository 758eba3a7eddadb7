import itertools

import pytest
import torch

from mimicap.model.batch import END, START, UNKNOWN, Prompt
from mimicap.model.captioner import Captioner
from mimicap.model.search import search

WORDS = range(4, 7)


class Trigrams(Captioner):
    """Each item has a table of log p(word | the two before), so a beam with the wrong state goes wrong."""

    def __init__(self, seed):
        super().__init__({})
        logits = 2 * torch.randn(6, 7, 7, 7, generator=torch.Generator().manual_seed(seed))
        logits[..., UNKNOWN] += 2
        self.tables = logits.log_softmax(-1)
        self.prompt = Prompt({}, torch.arange(6))

    def losses(self, batch, epoch=0):
        return {}

    def begin(self, prompt):
        return self.tables, (torch.full((6, 1), START),)

    def step(self, context, state, words, position):
        return context[torch.arange(len(words))[:, None], state[0], words], (words,)

    def score(self, item, words):
        path = [START, START, *words]
        return sum(self.tables[item, a, b, c].item() for a, b, c in zip(path, path[1:], path[2:], strict=False))


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_likeliest_of_all_captions(seed):
    model = Trigrams(seed)
    ended = [(*words, END) for length in (1, 2, 3) for words in itertools.product(WORDS, repeat=length)]
    every = [*ended, *itertools.product(WORDS, repeat=4)]
    best = [max(every, key=lambda words: model.score(item, words)) for item in range(6)]
    found = search(model, model.prompt, beam=200, max_words=4)
    assert [caption.words for caption in found] == [[w for w in words if w != END] for words in best]
    assert [caption.score for caption in found] == pytest.approx([model.score(*pair) for pair in enumerate(best)])


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_of_one_takes_the_likeliest_word_each_time(seed):
    model, expected = Trigrams(seed), []
    for item in range(6):
        words = []
        while len(words) < 9 and END not in words:
            choices = [*WORDS, END] if words else WORDS
            words.append(max(choices, key=lambda word: model.score(item, [*words, word])))
        expected.append([word for word in words if word != END])
    assert [found.words for found in search(model, model.prompt, beam=1, max_words=9)] == expected
