"""Our tokeniser against the CoreNLP jar in pycocoevalcap."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from mimicap.pipeline.datasets.references import read_references
from mimicap.pipeline.metrics.tokeniser import tokenise

CASES = {
    "A man, a plan; a canal!": "a man a plan a canal",
    "She doesn't, can't and won't.": "she does n't ca n't and wo n't",
    "it\u2019s the dogs' bowl": "it 's the dogs bowl",
    "she does n't ca n't , it 's": "she does n't ca n't it 's",
    "they cannot, they're gonna": "they can not they 're gon na",
    'he says "stop" (loudly) [twice]': "he says stop -lrb- loudly -rrb- -lsb- twice -rsb-",
    "a man -lrb- tall -RRB- and -lsb- a -rcb- waves": "a man -lrb- tall -rrb- and -lsb- a -rcb- waves",
    "he says `` stop '' , then goes .": "he says stop then goes",
    "Mr. Lee of the U.S. army, etc.": "mr. lee of the u.s. army etc.",
    "a t-shirt at $1,200.50 or 20%": "a t-shirt at $ 1,200.50 or 20 %",
    "add 1 1/2 cups at 10:30": "add 1\xa01/2 cups at 10:30",
    "R&B or r&b and/or rock...": "r&b or r & b and/or rock",
    "see www.example.com, @someone or #this": "see www.example.com @someone or #this",
    "really?! yes -- at 5 o'clock :)": "really ?! yes at 5 o'clock :-rrb-",
    "a caf\xe9\ufeff sign \U0001f600": "a caf\xe9 sign",
    " two\nlines\tand ||| bars": "two lines and | | | bars",
    "...": "",
}


def theirs(sentences):
    return PTBTokenizer().tokenize({0: [{"caption": sentence} for sentence in sentences]})[0]


@pytest.mark.parametrize(("sentence", "tokens"), CASES.items())
def test_known_cases(sentence, tokens):
    assert tokenise(sentence) == tokens


@pytest.mark.java
def test_the_jar_agrees_on_the_known_cases_and_on_generated_captions():
    chance = random.Random(0)
    words = ["dog", "Runs", "isn't", "man's", "well-known", "3", "2.5", "Dr.", "cannot", "U.S.", "in/out"]
    dressings = ["{}", "{}", "{},", '"{}"', "({})", "{}!", "{};", "{} -"]
    generated = [
        " ".join(chance.choice(dressings).format(word) for word in chance.choices(words, k=8)) + " here."
        for _ in range(1000)
    ]
    assert theirs([*CASES, *generated]) == [*CASES.values(), *map(tokenise, generated)]


@settings(deadline=None, derandomize=True)
@given(st.text())
def test_any_text_gives_one_line_of_tokens(text):
    tokens = tokenise(text)
    assert len(tokens.splitlines()) <= 1
    assert not tokens or all(tokens.split(" "))


@pytest.mark.slow
@pytest.mark.java
@pytest.mark.parametrize("files", ["msrvtt/*.json", "msvd/sents_*.txt", "activitynet/*.json"])
def test_agreement_on_real_captions(real_data, files):
    captions = [text for path in real_data.glob(files) for clip in read_references(path).values() for text in clip]
    agree = sum(tokenise(text) == tokens for text, tokens in zip(captions, theirs(captions), strict=True))
    assert agree / len(captions) >= 0.999
