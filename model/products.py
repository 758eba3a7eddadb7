"""Matrix products for search on a CPU."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# What `torch.compile` calls. The public way, `to_mkldnn`, copies the input and the output. Some builds have neither.
LINEAR: Any = getattr(torch.ops.mkldnn, "_linear_pointwise", None)
FEWEST_PRODUCTS = 4_000_000  # below this, the call costs more than it saves


class OneDnnProducts(TorchFunctionMode):
    """Within it, large linear layers run on oneDNN, in float32 as before.

    PyTorch gives them to MKL, which keeps its widest instructions for Intel's processors and so takes over twice
    as long on AMD's.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func is functional.linear and not kwargs and _gains(*args[:2]):
            return LINEAR(args[0], args[1], args[2] if len(args) > 2 else None, "none", [], "")
        return func(*args, **(kwargs or {}))


def _gains(inputs: Tensor, weight: Tensor) -> bool:
    usable = inputs.is_cpu and inputs.dtype == weight.dtype == torch.float32 and LINEAR is not None
    return usable and len(weight) > 1 and inputs.numel() * len(weight) >= FEWEST_PRODUCTS
