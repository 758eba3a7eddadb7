import math

import pytest
import torch
from torch.nn import functional

from mimicap.model.vct.convcap import GatedConvolution
from mimicap.model.vct.translator import diversity_loss
from mimicap.pipeline.text.tagset import GROUPS, TAGS


def test_a_layer_is_a_causal_convolution_with_a_gate():
    layer, words = GatedConvolution(4, 3, dropout=0), torch.randn(2, 1, 7, 4)
    kernel = layer.convolution.weight.view(6, 5, 4).mT
    convolved = functional.conv1d(functional.pad(words[:, 0].mT, (4, 0)), kernel, layer.convolution.bias)
    torch.testing.assert_close(layer(words, torch.zeros(2, 1, 4, 4))[0][:, 0], functional.glu(convolved, 1).mT)


def test_mixture_weights_are_the_tag_groups_probabilities_and_sum_to_one(build, batch):
    model, logits = build("vct").eval(), []
    model.tagger.register_forward_hook(lambda module, inputs, output: logits.append(output))
    weights = model.explain(batch)["mixture"]
    probabilities = logits[0][:, 0].softmax(-1)
    expected = [sum(probabilities[..., TAGS.index(tag)] for tag in group) for group in GROUPS.values()]
    assert len(TAGS) == 27
    torch.testing.assert_close(weights, torch.stack(expected, -1))
    torch.testing.assert_close(weights.sum(-1), torch.ones(batch.words.ids.shape))


@pytest.mark.parametrize("method", ["vct", "vct-no-mixture", "vct-no-tagging"])
def test_the_word_loss_alone_trains_the_tagger(build, batch, method):
    model = build(method)
    model.losses(batch)["caption"].backward()
    assert all(weight.grad.abs().sum() > 0 for weight in model.tagger.parameters())


def test_the_diversity_loss_is_equation_4_when_the_tags_are_certain():
    tags = torch.tensor([[0, 1, 1, 4], [2, 2, 3, 3]])
    mask = torch.tensor([[True] * 4, [True, True, False, False]])
    expected = (math.sqrt(2) / math.sqrt(4) + math.sqrt(4) / math.sqrt(2)) / 2  # 2 and 4 of 5 tags are absent
    assert diversity_loss(functional.one_hot(tags, 5).float(), mask).item() == pytest.approx(expected, abs=1e-5)


def test_the_diversity_term_fades_as_equation_9_says(build, batch):
    terms = build("vct").eval().losses(batch, epoch=4)
    expected = terms["caption"] + terms["tagging"] + math.exp(-0.5 * 4) * terms["diversity"]
    torch.testing.assert_close(terms["total"], expected)
    terms = build("vct-no-diversity").eval().losses(batch)
    torch.testing.assert_close(terms["total"], terms["caption"] + terms["tagging"])
