import copy

import pytest
import torch

from mimicap.model.batch import Padded, Tokens, map_tensors
from mimicap.model.options import SLOT_TOKENS
from mimicap.model.search import search
from mimicap.pipeline.text.tagset import TAGS
from mimicap.pipeline.training.loop import make_optimizer, train_step
from mimicap.pipeline.training.prompts import to_device
from mimicap.pipeline.training.settings import Training


def captions_of(model, prompt, beam, max_words):
    return [found.words for found in search(model, prompt, beam, max_words)]


def test_a_padded_batch_gives_what_its_items_give_alone(model, examples, collate, batch):
    clips, items = examples
    alone = [collate([clips[clip]], [(0, *rest)]) for clip, *rest in items]
    for name, value in model.losses(batch).items():
        torch.testing.assert_close(value, torch.stack([model.losses(one)[name] for one in alone]).mean())
    assert captions_of(model, batch.prompt, 3, 6) == [captions_of(model, one.prompt, 3, 6)[0] for one in alone]


def test_what_the_padding_holds_changes_nothing(model, batch):
    video = {
        kind: Padded(values + 50.0 * ~mask[..., None], mask) for kind, (values, mask) in batch.prompt.video.items()
    }
    wider = Tokens.of(torch.nn.functional.pad(batch.prompt.syntax.ids, (0, SLOT_TOKENS)))
    noisy = batch._replace(prompt=batch.prompt._replace(video=video, syntax=wider))
    torch.testing.assert_close(model.losses(noisy), model.losses(batch))


def test_search_steps_give_the_probabilities_that_training_maximises(model, batch):
    context, state = model.begin(batch.prompt)
    total = 0
    for position, previous in enumerate(batch.words.previous().split(1, 1)):
        log_probs, state = model.step(context, state, previous, position)
        torch.testing.assert_close(log_probs.exp().sum(-1), torch.ones(len(previous), 1))
        true = log_probs[:, 0].gather(1, batch.words.ids[:, position, None])[:, 0]
        total -= true[batch.words.mask[:, position]].sum()
    torch.testing.assert_close(total / len(batch.words.ids), model.losses(batch)["caption"])


def test_every_weight_is_trained(model, batch):
    model.train().losses(batch)["total"].backward()
    assert [name for name, weight in model.named_parameters() if weight.grad is None or not weight.grad.any()] == []


def test_a_training_step_never_reads_a_value_back_from_the_device(model, batch):
    """`meta` tensors have no values, so a read fails, and so does a tensor that was left on the host."""
    device = torch.device("meta")
    model = model.train().to(device)
    terms = train_step(model, make_optimizer(model, Training()), to_device(batch, device), 0, 5.0)
    assert {value.device for value in terms.values()} == {device}


def test_the_losses_hold_in_bfloat16(model, batch, monkeypatch):
    """A CPU's autocast stands in for a card's, and finds tensors of mismatched types."""
    expected = model.losses(batch)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM has no bfloat16 on most CPUs
    with torch.autocast("cpu", torch.bfloat16):
        found = model.losses(batch)
    found["total"].backward()
    torch.testing.assert_close(found, expected, rtol=0.05, atol=0, check_dtype=False)


def tiny_task(collate):
    """The subject is in the video. Which of two word orders to use is in the syntax."""
    generator = torch.Generator().manual_seed(2)
    looks = {
        kind: torch.randn(4, width, generator=generator)
        for kind, width in [("frames", 10), ("motion", 7), ("local", 6)]
    }
    noun, verb, the = (TAGS.index(tag) for tag in ("NN", "VBZ", "DT"))
    clips, items = [], []
    for clip in range(16):
        subject = clip % 4
        clips.append({k: v[subject] + 0.2 * torch.randn(3, v.shape[1], generator=generator) for k, v in looks.items()})
        items.append((clip, [4, 5, 6] * SLOT_TOKENS, [8, 4 + subject, 9], [the, noun, verb]))
        items.append((clip, [7, 4, 7, 6] * SLOT_TOKENS, [10, 11, 8, 4 + subject], [the, verb, the, noun]))
    return collate(clips, items), [words for _, _, words, _ in items]


def learn(model, batch):
    optimiser = make_optimizer(model, Training(learning_rate=0.01))
    for epoch in range(100):
        # Falling, so that batch normalisation's running statistics catch up with the weights.
        optimiser.param_groups[0]["lr"] = 0.01 * min(1, (100 - epoch) / 50)
        train_step(model.train(), optimiser, batch, epoch, 5.0)
    return model.eval()


def assert_learnt(variant, captions, wanted):
    if variant[0].startswith(("smcg", "concat", "scaffold")):
        assert captions == wanted
    else:  # it cannot see the syntax, so either order is right
        assert all(caption in (wanted[at], wanted[at ^ 1]) for at, caption in enumerate(captions))


def test_it_learns_a_tiny_task(variant, build, collate):
    batch, wanted = tiny_task(collate)
    assert_learnt(variant, captions_of(learn(build(*variant), batch), batch.prompt, 2, 8), wanted)


@pytest.mark.cuda
def test_it_learns_on_a_card_in_bfloat16(variant, build, collate):
    batch, wanted = tiny_task(collate)
    batch = to_device(batch, torch.device("cuda"))
    assert_learnt(variant, captions_of(learn(build(*variant).cuda(), batch), batch.prompt, 2, 8), wanted)


@pytest.mark.cuda
def test_a_card_gives_the_losses_of_the_cpu_and_is_never_waited_for(model, batch):
    on_card, moved = copy.deepcopy(model).cuda(), map_tensors(torch.Tensor.cuda, batch)
    expected = model.losses(batch)
    torch.testing.assert_close(on_card.losses(moved), expected, check_device=False, rtol=1e-2, atol=1e-2)
    optimiser = make_optimizer(on_card.train(), Training())
    train_step(on_card, optimiser, moved, 0, 5.0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        train_step(on_card, optimiser, moved, 0, 5.0)
    finally:
        torch.cuda.set_sync_debug_mode("default")
