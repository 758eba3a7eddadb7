import numpy as np
import pytest
import torch

from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.examples import Caption, Examples
from mimicap.pipeline.training.settings import Training
from mimicap.pipeline.training.vocabulary import SPECIAL


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(0)
    lengths = random.lognormal(2.1, 0.4, (300, 20)).astype(int) + 1
    captions = [Caption(f"c{clip}", " ".join("a" * length)) for clip, row in enumerate(lengths) for length in row]
    network = {"family": "smcg", "model": {"control": "none", "syntax_weight": 0}}
    config = ModelConfig(
        network=network,
        viewing={"backbones": {}, "frames": 1},
        recipes={},
        parser=None,
        words=SPECIAL,
        syntax_tokens=[],
    )
    return Examples(config, {}, captions)


@pytest.mark.parametrize("buckets", [True, False])
def test_an_epoch_has_each_caption_once_and_few_clips_a_batch(examples, buckets):
    training = Training(length_buckets=buckets)
    first, second = (examples.order(training, seed=0, epoch=epoch) for epoch in (0, 1))
    assert sorted(np.concatenate(first)) == list(range(6000))
    assert not {frozenset(rows) for rows in first} & {frozenset(rows) for rows in second}
    assert max(len(set(examples.prompts.clips[rows])) for rows in first) <= 64 / 4


def test_buckets_remove_most_of_the_padding(examples):
    def padding(buckets):
        batches = examples.order(Training(length_buckets=buckets), seed=0, epoch=0)
        return sum(int((~examples.batch(rows).words.mask).sum()) for rows in batches)

    assert padding(True) < padding(False) / 3


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_the_stream_keeps_the_order_and_draws_no_random_number(examples, device):
    order = examples.order(Training(), seed=0, epoch=0)[:5]
    before = torch.get_rng_state()
    streamed = list(examples.stream(order, torch.device(device)))
    assert torch.equal(torch.get_rng_state(), before)
    assert {batch.words.ids.device.type for batch in streamed} == {device}
    assert [batch.words.ids.tolist() for batch in streamed] == [examples.batch(r).words.ids.tolist() for r in order]
