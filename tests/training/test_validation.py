"""The score that chooses a checkpoint, on captioners that say what they are told to."""

import math

import pytest
import torch

from mimicap.model.batch import END
from mimicap.model.captioner import Captioner
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.training.validation import Validation
from mimicap.pipeline.training.vocabulary import SPECIAL

# Two clips that share no word. Each one's exemplar can only be the other's caption.
SHORT, LONG = "a b c d", "v w x y z"
CAPTIONS = [
    Caption(clip, text, f"(ROOT (NP {' '.join(f'(NN {word})' for word in text.split())}))")
    for clip, text in [("short", SHORT), ("long", LONG)]
]
WORDS = [*SPECIAL, *f"{SHORT} {LONG}".split()]
PENALTY = math.exp(-1 / 72)  # CIDEr-D's, for being one word off
# "v w x y" has 4, 3, 2 and 1 n-grams, which are all among LONG's 5, 4, 3 and 2, and all of one weight.
ONE_TOO_FEW = 1000 * PENALTY * sum(math.sqrt(n / (n + 1)) for n in (4, 3, 2, 1)) / 4
# "a b c d d" has SHORT's n-grams. Of the 6 items 3 have each, so each weighs log 2, and a new one weighs log 6.
NEW = (math.log(6) / math.log(2)) ** 2
ONE_TOO_MANY = 1000 * PENALTY * (4 / math.sqrt(7 * 4) + sum(math.sqrt(n / (n + NEW)) for n in (3, 2, 1))) / 4


class Reciter(Captioner):
    """Gives each clip a fixed caption. Clips are numbered in the order of their names."""

    def __init__(self, long, short):
        super().__init__({})
        self.unused = torch.nn.Parameter(torch.zeros(1))
        said = [[WORDS.index(word) for word in caption.split()] for caption in (long, short)]
        self.script = torch.tensor([words + [END] * (8 - len(words)) for words in said])

    def begin(self, prompt):
        return self.script[prompt.clip], ()

    def step(self, context, state, words, position):
        return torch.nn.functional.one_hot(context[:, position, None], len(WORDS)).float().log(), state

    def losses(self, batch, epoch=0):
        return {"caption": batch.words.mask.sum() / len(batch.words.ids)}  # a nat for each word, and for END


def validation(family="smcg", **model):
    config = ModelConfig(
        network={"family": family, "model": model},
        viewing={"backbones": {}, "frames": 1},
        recipes={},
        parser=None,
        words=WORDS,
        syntax_tokens=SPECIAL,
    )
    return Validation(config, {}, CAPTIONS, exemplars=3)


def test_a_captioner_that_ignores_its_exemplar_has_the_best_cider_and_loses():
    ignoring = validation()(Reciter(long=LONG, short=SHORT))
    following = validation()(Reciter(long="v w x y", short="a b c d d"))
    assert ignoring == pytest.approx({"val_cider": 1000, "val_same_length": 0, "val_score": 0})
    cider = (ONE_TOO_FEW + ONE_TOO_MANY) / 2
    assert following == pytest.approx({"val_cider": cider, "val_same_length": 1, "val_score": cider})


def test_cider_is_scaled_by_the_share_of_captions_of_the_exemplars_length():
    cider = (ONE_TOO_FEW + 1000) / 2
    found = validation()(Reciter(long="v w x y", short=SHORT))
    assert found == pytest.approx({"val_cider": cider, "val_same_length": 0.5, "val_score": cider / 2})


def test_the_right_length_with_the_wrong_words_earns_nothing():
    found = validation()(Reciter(long=SHORT, short=LONG))
    assert found == pytest.approx({"val_cider": 0, "val_same_length": 1, "val_score": 0})


def test_a_network_that_reads_no_exemplar_is_chosen_on_cider_alone():
    found = validation(control="none", syntax_weight=0)(Reciter(long=LONG, short=SHORT))
    assert found == pytest.approx({"val_cider": 1000, "val_score": 1000})


def test_scaffold_is_chosen_on_likelihood():
    found = validation("scaffold")(Reciter(long=LONG, short=SHORT))
    assert found == pytest.approx({"val_cider": 1000, "val_caption_loss": 5.5, "val_score": -5.5})
