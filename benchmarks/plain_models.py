"""The two losses as one would first write them, on our models' own weights.

A video is encoded for each caption, everything happens inside the time step, and padding is computed and then masked.
"""

import torch
from torch import Tensor
from torch.nn import functional

from mimicap.model.attention import AdditiveAttention
from mimicap.model.batch import PAD, Batch, Padded, Prompt, take
from mimicap.model.smcg.cells import lstm_update
from mimicap.model.smcg.generator import Smcg
from mimicap.model.smcg.reconstructors import Reconstructor
from mimicap.model.vct.translator import Vct, diversity_loss


def smcg_loss(model: Smcg, batch: Batch) -> Tensor:
    prompt, words, options = _a_video_each(batch.prompt), batch.words, model.options
    assert prompt.syntax is not None
    (video, syntax), (hidden, cell) = model.begin(prompt)
    assert syntax is not None
    encoded_video = Padded(video.values, prompt.video["frames"].mask)
    encoded_syntax = Padded(syntax.values, prompt.syntax.mask)
    total, states = torch.zeros((), device=hidden.device), []
    for position, previous in enumerate(words.previous().split(1, 1)):
        seen = _attend(model.video_attention, hidden, encoded_video)
        inputs = model.from_word(model.dropout(model.embedding(previous))) + model.from_video(seen)
        form = _attend(model.syntax_attention, hidden, encoded_syntax)
        hidden, cell = model.cell(inputs, form, hidden, cell, position, None)
        total = total + options.caption_weight * _nll(model.classifier(model.dropout(hidden)), words.ids[:, position])
        states.append(hidden)
    decoded = Padded(torch.cat(states, 1), words.mask)

    frames, state = prompt.video["frames"], (torch.zeros_like(hidden),) * 2
    for frame, share in zip(frames.values.unbind(1), (frames.mask / frames.mask.sum(1, True)).unbind(1), strict=True):
        state = _reconstruct(model.video_reconstructor, decoded, state, 0)
        distance = (model.video_reconstructor.read_out(state[0][:, 0]).float() - frame).norm(dim=-1)
        total = total + options.video_weight * (share * distance).sum()

    reconstructor, state = model.syntax_reconstructor, (torch.zeros_like(hidden),) * 2
    for previous, token in zip(prompt.syntax.previous().split(1, 1), prompt.syntax.ids.unbind(1), strict=True):
        state = _reconstruct(reconstructor, decoded, state, reconstructor.from_token(reconstructor.embedding(previous)))
        total = total + options.syntax_weight * _nll(reconstructor.read_out(state[0]), token)
    return total / len(words.ids)


def vct_loss(model: Vct, batch: Batch) -> Tensor:
    """ConvCap has no time step in training, so this takes all positions at once too."""
    words = batch.words
    cues, log_weights, log_tags, _ = model.read(*model.begin(_a_video_each(batch.prompt)), words.previous()[:, None])
    assert log_tags is not None and batch.tags is not None
    mixture = sum(
        weight.exp()[..., None] * component(cue).softmax(-1)
        for component, cue, weight in zip(model.components, cues, log_weights.unbind(-1), strict=True)
    )
    true_words = torch.as_tensor(mixture)[:, 0].gather(-1, words.ids[..., None]).log()
    true_tags = log_tags[:, 0].gather(-1, batch.tags[..., None])
    likelihood = ((true_words + true_tags)[..., 0] * words.mask).sum() / len(words.ids)
    return model.options.diversity_weight * diversity_loss(log_tags[:, 0].exp(), words.mask) - likelihood


def _a_video_each(prompt: Prompt) -> Prompt:
    return Prompt(
        take(prompt.video, prompt.clip), torch.arange(len(prompt.clip), device=prompt.clip.device), prompt.syntax
    )


def _attend(attention: AdditiveAttention, query: Tensor, states: Padded) -> Tensor:
    return attention(query, attention.remember(*states))


def _reconstruct(
    module: Reconstructor, decoded: Padded, state: tuple[Tensor, ...], added: Tensor | int
) -> tuple[Tensor, ...]:
    summary = _attend(module.attention, state[0], decoded)
    output, cell = lstm_update(
        module.from_summary(summary) + module.from_hidden(state[0]) + module.bias + added, state[1]
    )
    return output * cell.tanh(), cell


def _nll(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits[:, 0], targets, ignore_index=PAD, reduction="sum")
