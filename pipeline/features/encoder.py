"""What every backbone has in common: bytes in, vectors out, and a checkpoint that must fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.sampling import Crop


class Encoder(nn.Module):
    """A backbone with its preprocessing, so that only bytes travel to the device.

    `mean` and `std` are on the scale 0-255, in the channel order that the weights expect.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        body: nn.Module,
        crop: Crop,
        mean: Sequence[float],
        std: Sequence[float],
        channels: str = "rgb",
        **about: Any,
    ) -> None:
        super().__init__()
        self.body, self.crop, self.bgr = body, crop, channels == "bgr"
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32))
        self.register_buffer("std", torch.tensor(std, dtype=torch.float32))
        self.recipe = about | {
            "scaling": {
                "resize": crop.scaled,
                "crop": crop.size,
                "squash": crop.squash,
                "channels": channels,
                "mean": [round(value, 4) for value in mean],
                "std": [round(value, 4) for value in std],
            }
        }
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 RGB (batch, frames, height, width, 3) to (batch, *shape). An image model takes one frame."""
        x = ((pixels.flip(-1) if self.bgr else pixels) - self.mean).div_(self.std)
        # Moving the axis copies nothing, and leaves the tensor channels-last as the convolutions want it.
        return self.body(x.squeeze(1).movedim(-1, 1))


@contextmanager
def seeded() -> Iterator[None]:
    """Build a model with the same random weights every time, and leave the caller's generator alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        yield


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors of a safetensors or PyTorch file, told apart by content. No pickled code is run."""
    try:
        with path.open("rb") as stream:
            is_safetensors = stream.read(9).endswith(b"{")
        state: Any = safetensors.torch.load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
        state = state.get("state_dict") or state.get("model") or state
        return {key.removeprefix("module."): value for key, value in state.items() if torch.is_tensor(value)}
    except Exception as error:  # torch.load raises whatever its unpickler happens to meet
        raise MimicapError(
            f"{path}: not a checkpoint of plain tensors, or cut off ({type(error).__name__}). "
            "Get the file again, as safetensors or a PyTorch state dict."
        ) from error


def load_weights(model: nn.Module, state: Mapping[str, Tensor], path: Path, name: str) -> None:
    """Load `state`, provided that it is exactly this model's. One layer left random would go unnoticed."""
    wanted = model.state_dict()
    faults = [f"it lacks `{key}`" for key in wanted if key not in state and "num_batches_tracked" not in key]
    for key, value in state.items():
        if key not in wanted:
            faults.append(f"the model has no `{key}`")
        elif value.shape != wanted[key].shape:
            faults.append(f"its `{key}` has shape {list(value.shape)}, not {list(wanted[key].shape)}")
    if faults:
        raise MimicapError(
            f"{path}: these are not weights for {name}: {faults[0]} ({len(faults)} such faults in all). "
            "Correct the backbone's `weights` or `name`."
        )
    model.load_state_dict(state, strict=False)
