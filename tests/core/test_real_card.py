"""What `test_cards.py` stands in for, where there is a card."""

import pytest
import torch

from mimicap import MimicapError
from mimicap.pipeline.core.cards import count_cards, megabytes
from mimicap.pipeline.core.devices import acquire_device, why_unusable

pytestmark = pytest.mark.cuda


def test_the_driver_and_pytorch_name_the_same_cards():
    assert count_cards() == torch.cuda.device_count() and why_unusable() is None
    for index in range(count_cards()):
        card = torch.cuda.get_device_properties(index)
        assert megabytes("total")[str(card.uuid)] == pytest.approx(card.total_memory / 2**20, rel=0.1)


def test_running_out_of_memory_is_a_plain_error():
    with pytest.raises(MimicapError, match="jobs_per_card"), acquire_device("cuda") as device:
        torch.empty(2**40, device=device)
