"""Search on a device that runs out of memory."""

import pytest
import torch

from mimicap import MimicapError
from mimicap.model.batch import Padded
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.prompts import Prompts, describe
from mimicap.pipeline.training.vocabulary import SPECIAL

TREES = ["(ROOT (NP (NN a)))", "(ROOT (NP (DT a) (NN b)))"]
FULL = torch.OutOfMemoryError("CUDA out of memory")


class Clips:
    def gather(self, clip_ids):
        values = torch.stack([torch.randn(2, 4, generator=torch.Generator().manual_seed(int(n))) for n in clip_ids])
        return Padded(5 * values, torch.ones(len(values), 2, dtype=torch.bool))


def captions(room, fault=FULL):
    config = ModelConfig(
        network={"family": "smcg", "model": {"width": 16, "syntax_embedding_width": 8, "attention_width": 8}},
        viewing={"backbones": {}, "frames": 2},
        recipes={"frames": {"shape": [4]}},
        parser=None,
        words=[*SPECIAL, *"abcdefgh"],
        syntax_tokens=[*SPECIAL, "(", ")", "NP", "DT", "NN"],
    )
    torch.manual_seed(0)
    model, tried = config.build().eval(), []
    begin = model.begin

    def cramped(prompt):
        tried.append(len(prompt.clip))
        if len(prompt.clip) > room:
            raise fault
        return begin(prompt)

    model.begin = cramped
    prompts = Prompts(config, {"frames": Clips()}, [str(n // 2) for n in range(14)], TREES * 7)
    return describe(model, config, prompts, beam=2), tried


@pytest.mark.parametrize("fault", [FULL, RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")])
def test_running_out_of_memory_halves_the_batch_and_changes_no_caption(fault):
    (expected, _), (found, tried) = captions(14), captions(3, fault)
    assert tried == [14, 7, 3, 3, 3, 3, 2]
    assert len({row["suitability"] for row in expected}) > 7
    assert found == [row | {"suitability": pytest.approx(row["suitability"], abs=1e-5)} for row in expected]


def test_no_room_for_one_item_is_a_plain_error():
    with pytest.raises(MimicapError, match="too little free memory"):
        captions(room=0)


def test_another_fault_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="illegal memory access"):
        captions(3, RuntimeError("CUDA error: an illegal memory access was encountered"))
