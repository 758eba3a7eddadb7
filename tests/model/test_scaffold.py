import pytest
import torch

from mimicap.model.batch import Tokens
from mimicap.model.options import SLOT_TOKENS, Steering
from mimicap.model.search import search
from mimicap.pipeline.text.slots import slot_tokens
from mimicap.pipeline.training.loop import make_optimizer, train_step
from mimicap.pipeline.training.settings import Training

PLAIN = {"content_bonus": 0.0, "common_bonus": 0.0, "tag_bonus": 0.0, "place_bonus": 0.0, "repeat_penalty": 0.0}


def test_a_slot_says_where_its_word_is_in_the_tree():
    tokens = slot_tokens("(ROOT (S (NP (DT a) (NN dog)) (VP (VBZ runs))))")
    assert [tokens[at : at + SLOT_TOKENS] for at in range(0, len(tokens), SLOT_TOKENS)] == [
        ["DT", "in S NP", "(ROOT S NP", ")", "depth 3"],
        ["NN", "in S NP", "(", "NP)", "depth 3"],
        ["VBZ", "in S VP", "(VP", "ROOT S VP)", "depth 3"],
    ]


@pytest.mark.parametrize("beam", [1, 4])
def test_even_untrained_it_writes_one_word_a_slot(build, batch, beam):
    found = search(build("scaffold").eval(), batch.prompt, beam, 20, Steering())
    assert [len(caption.words) * SLOT_TOKENS for caption in found] == batch.prompt.syntax.mask.sum(1).tolist()


def test_the_first_word_depends_on_the_last_slot(build, batch):
    model, ids = build("scaffold").eval(), batch.prompt.syntax.ids.clone()
    ids[-1, -1] = 4 + (ids[-1, -1] == 4)
    first_words = [
        model.step(*model.begin(prompt), batch.words.previous()[:, :1], 0)[0]
        for prompt in (batch.prompt, batch.prompt._replace(syntax=Tokens.of(ids)))
    ]
    assert (first_words[0] != first_words[1]).flatten(1).any(1).tolist() == [False, False, False, True]


def test_each_preference_does_what_it_says(build, collate):
    """Word 4 is the commonest noun for both clips, 5 and 6 belong to one each, and 7 is more often a verb."""
    noun, verb = [4] * SLOT_TOKENS, [5] * SLOT_TOKENS
    clips = [
        {kind: torch.full((2, width), look) for kind, width in [("frames", 10), ("motion", 7), ("local", 6)]}
        for look in (-1.0, 1.0)
    ]
    items = [
        (clip, slot * 2, [word] * 2, [0, 0])
        for clip in (0, 1)
        for slot, word, times in [(noun, 7, 5), (noun, 4, 4), (noun, 5 + clip, 2), (verb, 7, 150)]
        for _ in range(times)
    ]
    model, batch = build("scaffold"), collate(clips, items)
    optimiser = make_optimizer(model, Training(learning_rate=0.02))
    for _ in range(150):
        train_step(model.train(), optimiser, batch, 0, 5.0)
    asked = collate(clips, [(clip, noun * 2, [4, 4], [0, 0]) for clip in (0, 1)]).prompt

    def said(**weights):
        return [caption.words for caption in search(model.eval(), asked, 3, 5, Steering(**PLAIN | weights))]

    assert said() == [[7, 7], [7, 7]]
    assert said(tag_bonus=1.0) == said(place_bonus=1.0) == [[4, 4], [4, 4]]
    assert said(tag_bonus=1.0, common_bonus=3.0) == [[7, 7], [7, 7]]
    assert all(5 + clip in words for clip, words in enumerate(said(content_bonus=40.0)))
    assert all(len(set(words)) == 2 for words in said(tag_bonus=9.0, repeat_penalty=100.0))
