"""Fold each batch norm into the convolution before it, in any architecture."""

import copy
import logging

import torch
from timm.layers import BatchNormAct2d, Conv2dSame
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

log = logging.getLogger(__name__)


@torch.no_grad()
def fold_batch_norm(network: nn.Module, example: Tensor) -> nn.Module:
    """A faster network with the same output, or `network` itself if folding would change it.

    The pairs are found by watching `example` pass through, since not every model can be traced. That misses
    a convolution whose output has a second use, such as a shortcut, so the result is checked.
    """
    expected, pairs = _watch(network, example)
    if not pairs:
        return network
    folded = copy.deepcopy(network)
    for convolution, name in pairs.items():
        norm = network.get_submodule(name)
        folded.set_submodule(convolution, fuse_conv_bn_eval(network.get_submodule(convolution), norm))  # type: ignore[type-var, arg-type]
        folded.set_submodule(name, getattr(norm, "act", nn.Identity()))
    if (folded(example) - expected).norm() <= 1e-4 * expected.norm():
        return folded
    log.debug("batch norm is not folded, as that would change this network's output")
    return network


def _watch(network: nn.Module, example: Tensor) -> tuple[Tensor, dict[str, str]]:
    """The output, and for each convolution that feeds a batch norm directly, that batch norm's name."""
    names = {module: name for name, module in network.named_modules()}
    made: dict[int, tuple[str, Tensor]] = {}  # holding the tensor keeps its id from being used again
    pairs = {}

    def note(module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        if isinstance(module, nn.Conv2d):
            made[id(output)] = names[module], output
        elif id(inputs[0]) in made:
            pairs[made[id(inputs[0])][0]] = names[module]

    # Exact types: a subclass may standardise its weights, which would undo the folding.
    plain = (nn.Conv2d, Conv2dSame, nn.BatchNorm2d, BatchNormAct2d)
    hooks = [module.register_forward_hook(note) for module in names if type(module) in plain]
    output = network(example)
    for hook in hooks:
        hook.remove()
    return output, pairs
