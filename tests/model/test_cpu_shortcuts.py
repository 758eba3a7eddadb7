"""What a CPU does differently, for speed or memory, gives the plain answer."""

import copy
import functools

import pytest
import torch
from torch import nn

from mimicap.model import attention, products
from mimicap.model.search import search
from mimicap.pipeline.training import loop
from mimicap.pipeline.training.parts import parts_of


def test_attention_is_the_formula():
    torch.manual_seed(0)
    layer, queries, states = attention.AdditiveAttention(5, 6, 8), 3 * torch.randn(7, 3, 5), 3 * torch.randn(7, 9, 6)
    mask = torch.arange(9) < torch.tensor([1, 9, 4, 4, 2, 8, 5])[:, None]
    mask[-1, :2] = False
    with torch.no_grad():
        found = layer(queries, layer.remember(states, mask))
    for row, real in enumerate(mask):
        scores = torch.tanh(layer.query(queries[row])[:, None] + layer.key(states[row, real])) @ layer.score.weight[0]
        torch.testing.assert_close(found[row], scores.softmax(-1) @ states[row, real])


@pytest.mark.skipif(products.LINEAR is None, reason="this PyTorch has no oneDNN")
@pytest.mark.parametrize("bias", [True, False])
@torch.inference_mode()
def test_a_large_product_goes_to_onednn_and_is_right(bias):
    torch.manual_seed(0)
    layer, inputs = nn.Linear(256, 1000, bias), torch.randn(4, 10, 512)[..., ::2].transpose(0, 1)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as seen, products.OneDnnProducts():
        found = layer(inputs)
    assert any(event.name.startswith("mkldnn::") for event in seen.events())
    torch.testing.assert_close(found, layer.double()(inputs.double()).float())


def test_search_finds_the_same_with_every_product_on_onednn(model, batch, monkeypatch):
    expected = search(model, batch.prompt, 3, 6)
    monkeypatch.setattr(products, "FEWEST_PRODUCTS", 0)
    found = search(model, batch.prompt, 3, 6)
    assert [caption.words for caption in found] == [caption.words for caption in expected]
    assert [caption.score for caption in found] == pytest.approx([caption.score for caption in expected], rel=1e-4)


@pytest.mark.parametrize("method", ["caption", "smcg-all-rec"])
@pytest.mark.parametrize(("items", "sizes"), [(0.5, [1, 1, 1, 1]), (2, [2, 2]), (3, [3, 1])])
def test_a_step_taken_in_parts_is_the_whole_batch_s(build, batch, monkeypatch, method, items, sizes):
    whole = build(method).train()
    parted = copy.deepcopy(whole)
    limit = items * whole.activation_bytes(batch.words.ids.shape[1], batch.prompt.syntax.ids.shape[1], 5)
    parts = parts_of(batch, whole, limit)
    assert [len(part.words.ids) for part in parts] == sizes
    assert all(part.words.mask[:, -1].any() and part.prompt.syntax.mask[:, -1].any() for part in parts)

    expected = whole.losses(batch)
    expected["total"].backward()
    monkeypatch.setattr(loop, "parts_of", functools.partial(parts_of, limit=limit))
    found = loop.train_step(parted, torch.optim.SGD(parted.parameters()), batch, 0, torch.inf)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close([w.grad for w in parted.parameters()], [w.grad for w in whole.parameters()])


def test_smcg_knows_about_how_much_it_keeps_for_the_backward_pass(build, collate, examples):
    model, (clips, _) = build("smcg-all-rec").train(), examples

    def kept(items):
        storages = {}

        def note(tensor):
            storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()

        with torch.autograd.graph.saved_tensors_hooks(note, lambda _: None):
            model.losses(collate(clips, [(0, [4] * 200, [4] * 29, [0] * 29)] * items))
        return sum(storage.nbytes() for storage in storages.values())

    assert (kept(16) - kept(8)) / 8 == pytest.approx(model.activation_bytes(30, 200, 5), rel=0.3)
