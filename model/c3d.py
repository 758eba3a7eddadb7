"""C3D (Tran et al. 2015), as far as pool5."""

from torch import Tensor, nn
from torch.nn import functional as F

# Each block is its convolutions' names and widths, and the kernel and padding of the pooling that ends it.
BLOCKS = (
    ({"conv1": 64}, (1, 2, 2), (0, 0, 0)),
    ({"conv2": 128}, (2, 2, 2), (0, 0, 0)),
    ({"conv3a": 256, "conv3b": 256}, (2, 2, 2), (0, 0, 0)),
    ({"conv4a": 512, "conv4b": 512}, (2, 2, 2), (0, 0, 0)),
    ({"conv5a": 512, "conv5b": 512}, (2, 2, 2), (0, 1, 1)),
)


class C3D(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        channels = 3
        for widths, _, _ in BLOCKS:
            for name, width in widths.items():
                convolution = nn.Conv3d(channels, width, kernel_size=3, padding=1)
                # With the default, the signal of an untrained network dies out before pool5.
                nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
                self.add_module(name, convolution)
                channels = width

    def forward(self, x: Tensor) -> Tensor:
        """Windows (batch, 3, 16, 112, 112) to pool5 (batch, 512, 1, 4, 4)."""
        for widths, kernel, padding in BLOCKS:
            for name in widths:
                x = F.relu(self.get_submodule(name)(x), inplace=True)
            x = F.max_pool3d(x, kernel, padding=padding)
        return x
