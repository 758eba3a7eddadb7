import pytest
import torch

from mimicap.model.batch import Tokens
from mimicap.model.options import SLOT_TOKENS, Steering
from mimicap.model.search import search
from mimicap.pipeline.text.slots import slot_tokens
from mimicap.pipeline.training.loop import make_optimiser, train_step
from mimicap.pipeline.training.settings import Training

PLAIN = {"freedom": 0.0, "content_bonus": 0.0, "tag_bonus": 0.0, "repeat_penalty": 0.0}
NOUN, VERB = [4] * SLOT_TOKENS, [5] * SLOT_TOKENS
CLIPS = [
    {kind: torch.full((2, width), look) for kind, width in [("frames", 10), ("motion", 7), ("local", 6)]}
    for look in (-1.0, 1.0)
]


def test_a_slot_says_where_its_word_is_in_the_tree():
    tokens = slot_tokens("(ROOT (S (NP (DT a) (NN dog)) (VP (VBZ runs))))")
    assert [tokens[at : at + SLOT_TOKENS] for at in range(0, len(tokens), SLOT_TOKENS)] == [
        ["DT", "in NP", "(ROOT S NP", ")", "depth 3"],
        ["NN", "in NP", "(", "NP)", "depth 3"],
        ["VBZ", "in VP", "(VP", "ROOT S VP)", "depth 3"],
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


@pytest.fixture
def taught(build, collate):
    """Teach a model (clip, slot, word, times), each as a caption of that word twice. Then ask it for two nouns."""

    def taught(lessons):
        items = [(clip, slot * 2, [word] * 2, [0, 0]) for clip, slot, word, times in lessons for _ in range(times)]
        model, batch = build("scaffold"), collate(CLIPS, items)
        optimiser = make_optimiser(model, Training(learning_rate=0.02))
        for _ in range(150):
            train_step(model.train(), optimiser, batch, 0, 5.0)
        asked = collate(CLIPS, [(clip, NOUN * 2, [4, 4], [0, 0]) for clip in (0, 1)]).prompt
        return lambda **weights: [each.words for each in search(model.eval(), asked, 3, 5, Steering(**PLAIN | weights))]

    return taught


def test_freedom_lets_a_likely_word_overrule_its_slot(taught):
    said = taught([(clip, *lesson) for clip in (0, 1) for lesson in [(NOUN, 4, 16), (NOUN, 7, 4), (VERB, 7, 140)]])
    assert said() == [[4, 4], [4, 4]]
    assert said(freedom=0.8) == [[7, 7], [7, 7]]


def test_each_preference_does_what_it_says(taught):
    """Word 4 is the commonest noun for both clips, 5 and 6 belong to one each, and 7 is more often a verb."""
    said = taught(
        [
            (clip, *lesson)
            for clip in (0, 1)
            for lesson in [(NOUN, 7, 15), (NOUN, 4, 10), (NOUN, 5 + clip, 5), (VERB, 7, 300)]
        ]
    )
    assert said() == [[7, 7], [7, 7]]
    assert said(tag_bonus=1.0) == [[4, 4], [4, 4]]
    assert all(5 + clip in words for clip, words in enumerate(said(content_bonus=40.0)))
    assert all(len(set(words)) == 2 for words in said(tag_bonus=9.0, repeat_penalty=100.0))
