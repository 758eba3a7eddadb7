"""The card's code path: placement on `meta`, bfloat16 on a CPU that has it, and the rest where there is a card."""

import numpy as np
import pytest
import torch

from mimicap import MimicapError
from mimicap.pipeline.core.devices import has_bfloat16
from mimicap.pipeline.features.backbones import C3d, Timm
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import scan

RESNET = Timm(name="resnet18", weights="random", size=64)
KINDS = {
    "frames": (RESNET, None),
    "local": (RESNET, Seeded(0)),
    "vit": (Timm(name="test_vit", weights="random", size=32), None),
    "c3d": (C3d(kind="c3d", weights="random"), None),
}


@pytest.fixture(scope="module")
def videos(scenery, tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for number in range(3):
        scenery(folder / f"{number}.mp4", range(30 * number, 30 * number + 25), rate=3)
    return scan(folder)


def vectors_of(extractor, videos):
    with extractor:
        found = np.concatenate([result.vectors for result in extractor.extract(videos)])
    return torch.from_numpy(found).flatten(1).float()


def assert_near(found, expected, tolerance):
    assert ((found - expected).norm(dim=1) / expected.norm(dim=1)).max() < tolerance


def with_room_for(inputs, extractor):
    def check(module, arguments):
        if len(arguments[0]) > inputs:
            raise torch.OutOfMemoryError("CUDA out of memory")

    extractor.network.register_forward_pre_hook(check)
    return extractor


@pytest.mark.parametrize("kind", KINDS)
def test_bytes_go_to_the_device_and_everything_else_is_there(kind):
    backbone, local = KINDS[kind]
    extractor, arrived = Extractor(backbone, device="meta", local=local), []
    extractor.network.register_forward_pre_hook(lambda module, arguments: arrived.extend(arguments))
    side = extractor.network.crop.size
    output = extractor.forward(torch.zeros(1, extractor.sampling.length, side, side, 3, dtype=torch.uint8))
    assert [(batch.device.type, batch.dtype) for batch in arrived] == [("meta", torch.uint8)]
    assert (output.device.type, output.dtype) == ("meta", torch.float16)
    assert all(tensor.is_meta for tensor in extractor.network.state_dict().values())


@pytest.mark.skipif(not has_bfloat16(torch.device("cpu")), reason="needs a CPU with bfloat16")
@pytest.mark.parametrize("kind", KINDS)
def test_bfloat16_is_near_float32_and_not_the_same(videos, kind):
    backbone, local = KINDS[kind]
    pinned = backbone.model_copy(update={"precision": "float32"})
    fast, exact = Extractor(backbone, local=local), Extractor(pinned, local=local)
    assert exact.recipe == fast.recipe | {"precision": "float32"}
    found, expected = vectors_of(fast, videos[:1]), vectors_of(exact, videos[:1])
    assert_near(found, expected, 0.03)
    assert not torch.equal(found, expected)


def test_running_out_of_memory_halves_the_batch(videos, tiny):
    tiny = tiny.model_copy(update={"precision": "float32"})
    cramped = with_room_for(3, Extractor(tiny))
    assert_near(vectors_of(cramped, videos), vectors_of(Extractor(tiny), videos), 1e-3)
    assert cramped.batch_size == 2


def test_no_room_for_one_input_is_a_plain_error(videos, tiny):
    with pytest.raises(MimicapError, match="too little free memory"):
        vectors_of(with_room_for(0, Extractor(tiny)), videos)


@pytest.mark.cuda
@pytest.mark.parametrize("kind", KINDS)
def test_a_card_agrees_with_the_cpu(videos, kind):
    backbone, local = KINDS[kind]
    card, cpu = (Extractor(backbone, None, device, 3, local) for device in ("cuda", "cpu"))
    card.batch_size = 4  # many batches, so that one is filled while another is in flight
    assert card.recipe == cpu.recipe
    assert_near(vectors_of(card, videos), vectors_of(cpu, videos), 0.03)


@pytest.mark.cuda
def test_a_card_gets_pinned_batches_and_computes_in_bfloat16(videos):
    extractor, types = Extractor(RESNET, device="cuda"), []
    extractor.network.body.conv1.register_forward_hook(lambda *call: types.append(call[-1].dtype))
    vectors_of(extractor, videos)
    assert extractor._blank(1).is_pinned()
    assert types == [torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32]


@pytest.mark.cuda
def test_a_card_that_is_really_full_halves_the_batch(videos):
    backbone = Timm(name="resnet18", weights="random")
    expected, cramped = (
        vectors_of(Extractor(backbone, device="cuda"), videos),
        Extractor(backbone, device="cuda"),
    )
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 300e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        found = vectors_of(cramped, videos)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert cramped.batch_size < 256
    assert_near(found, expected, 0.03)
