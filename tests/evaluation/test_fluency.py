"""It downloads distilgpt2 from the hub."""

import math

import pytest
import torch

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.hub import fetch
from mimicap.pipeline.evaluation.estimates import Runs
from mimicap.pipeline.evaluation.fluency import as_sentence, measure
from mimicap.pipeline.evaluation.scoring import score_items
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.planning.text import SMALL_LANGUAGE_MODEL

CAPTIONS = {"a": "a man is slicing an onion", "b": "onion an is a slicing man", "c": "the dog 's ball is n't red"}


def test_a_caption_is_read_as_ordinary_text():
    assert as_sentence(CAPTIONS["c"]) == "The dog's ball isn't red."


def test_it_is_the_models_own_loss_and_word_salad_scores_worse(tmp_path):
    transformers = pytest.importorskip("transformers")
    fetch(SMALL_LANGUAGE_MODEL, tmp_path / "model")
    rows = [{"clip_id": clip, "number": 0, "caption": caption} for clip, caption in CAPTIONS.items()]
    tables.PREDICTIONS.write(tmp_path / "predictions", rows)
    measure(tmp_path / "predictions", tmp_path / "model", "lm", None, tmp_path / "all", "cpu")
    found = {row["clip_id"]: row for row in tables.FLUENCY.read(tmp_path / "all").to_pylist()}

    tokeniser = transformers.AutoTokenizer.from_pretrained(tmp_path / "model")
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "model")
    for clip, caption in CAPTIONS.items():
        ids = torch.tensor([tokeniser.encode(tokeniser.bos_token + as_sentence(caption))])
        assert found[clip]["nats"] / found[clip]["tokens"] == pytest.approx(
            model(ids, labels=ids).loss.item(), rel=1e-4
        )
    assert found["b"]["nats"] > found["a"]["nats"] + 10

    measure(tmp_path / "predictions", tmp_path / "model", "lm", 2, tmp_path / "some", "cpu")
    assert (len(tables.FLUENCY.read(tmp_path / "some")), tables.FLUENCY.about(tmp_path / "some")["language_model"]) == (
        2,
        "lm@2",
    )


def test_perplexity_is_pooled_over_the_tokens_of_the_captions_that_were_read():
    items = [Item(clip, 0, None, caption) for clip, caption in CAPTIONS.items()]
    read = Lookup("lm", {("a", 0): (6.0, 2), ("b", 0): (4.0, 8)})
    scored = score_items(items, dict.fromkeys(CAPTIONS, ("a",)), ["fluency"], lm=read)
    assert scored.items["fluency"].to_pylist() == pytest.approx([math.exp(3), math.exp(0.5), None])
    assert Runs([scored.items]).estimates()["fluency"].value == pytest.approx(math.e)
    assert "|lm:lm|" in scored.signature
