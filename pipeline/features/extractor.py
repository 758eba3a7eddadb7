"""Videos in, vectors out, with the backbone loaded once."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from mimicap.pipeline.core import devices
from mimicap.pipeline.core.devices import tune_host
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import VideoBackbone
from mimicap.pipeline.features.store import Extracted
from mimicap.pipeline.video.decoders import Decoded, Decoders
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
# Frames a batch. A CPU is fastest when the activations stay in its cache, and a card when it is kept full.
CPU_FRAMES, CUDA_FRAMES = 8, 256


@dataclass
class _Waiting:
    """A video whose inputs are in batches, and the vectors that have come back so far."""

    video: VideoFile
    decoded: Decoded
    times: list[float]
    vectors: list[np.ndarray] = field(default_factory=list)


class Extractor:
    """A backbone on a device, and the processes that decode for it.

        with Extractor(backbone, weights, "cpu") as extractor:
            for status, times, vectors in extractor.extract([VideoFile.at(path)]):
                ...

    `device` is a concrete one, such as `devices.acquire_device` yields. With `local`, the vectors are local maps.
    """

    def __init__(
        self,
        backbone: VideoBackbone,
        weights: Path | None = None,
        device: torch.device | str = "cpu",
        decoders: int = 1,
        local: Seeded | None = None,
    ) -> None:
        if local and not backbone.has_local_maps:
            raise MimicapError(
                f"a backbone of kind `{backbone.kind}` cannot make local maps. Use a timm or hub backbone."
            )
        digest = backbone.checksum(weights)
        network, self.sampling = backbone.build(None if digest == "random" else weights, local)
        self.device = torch.device(device)
        self.network = network.to(self.device)
        self.bfloat16 = backbone.precision == "auto" and devices.has_bfloat16(self.device)
        frames = CUDA_FRAMES if self.device.type == "cuda" else CPU_FRAMES * (2 if self.bfloat16 else 1)
        self.batch_size = max(frames // self.sampling.length, 1)
        self.recipe: dict[str, Any] = network.recipe | {
            "kind": backbone.kind,
            "weights": digest,
            "sampling": self.sampling.describe(),
            "shape": list(self.forward(self._blank(1)).shape[1:]),
            "time": "seconds",
        }
        if backbone.precision != "auto":
            self.recipe["precision"] = backbone.precision
        self.decoders = Decoders(decoders)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.decoders.close()

    def extract(self, videos: Iterable[VideoFile]) -> Iterator[Extracted]:
        """One result for each video, in order. A video that fails has a status and no vectors."""
        waiting: deque[_Waiting] = deque()
        running: tuple[Tensor, list[_Waiting]] | None = None
        for batch, owners in self._batches(videos, waiting):
            # A card has worked on the batch before while this one was being filled.
            if running:
                _collect(*running)
            running = self.forward(batch), owners
            yield from self._finished(waiting)
        if running:
            _collect(*running)
        yield from self._finished(waiting)

    @torch.inference_mode()
    def forward(self, batch: Tensor) -> Tensor:
        """uint8 (inputs, frames, height, width, 3) on the host to float16 (inputs, *shape) on the device."""
        while True:
            try:
                with devices.autocast(self.device, self.bfloat16):
                    parts = (part.to(self.device, non_blocking=True) for part in batch.split(self.batch_size))
                    outputs = [self.network(part) for part in parts]
                return torch.cat(outputs).half()
            except torch.OutOfMemoryError as error:
                if self.batch_size == 1:
                    raise MimicapError(
                        f"{self.device} has too little free memory for even one input. "
                        "Stop what else is using it, or choose a smaller backbone or the device `cpu`."
                    ) from error
            self.batch_size //= 2
            log.warning(f"{self.device} ran out of memory, so batches now hold {self.batch_size}")

    def _batches(
        self, videos: Iterable[VideoFile], waiting: deque[_Waiting]
    ) -> Iterator[tuple[Tensor, list[_Waiting]]]:
        """Batches filled across videos, each with the video that each of its inputs belongs to.

        The last is padded. Kernels are chosen by shape, so with one shape a frame's vector does not depend on
        the videos around it, and a resumed run equals an unbroken one.
        """
        batch = self._blank(self.batch_size)
        owners: list[_Waiting] = []
        for spooled in self.decoders.decode(videos, self.network.crop, self.sampling):
            inputs = self.sampling.inputs(spooled.decoded.times)
            waiting.append(owner := _Waiting(spooled.video, spooled.decoded, [time for _, time in inputs]))
            for first, _ in inputs:
                spooled.read(first, batch.numpy()[len(owners)])
                owners.append(owner)
                if len(owners) == len(batch):
                    yield batch, owners
                    batch, owners = self._blank(self.batch_size), []
        if owners:
            batch[len(owners) :] = 0
            yield batch, owners

    def _blank(self, inputs: int) -> Tensor:
        """PyTorch reuses pinned blocks, and only once their copy to the card is done."""
        size = self.network.crop.size
        shape = (inputs, self.sampling.length, size, size, 3)
        return torch.empty(shape, dtype=torch.uint8, pin_memory=self.device.type == "cuda")

    def _finished(self, waiting: deque[_Waiting]) -> Iterator[Extracted]:
        while waiting and len(waiting[0].vectors) == len(waiting[0].times):
            done = waiting.popleft()
            vectors = np.array(done.vectors, np.float16).reshape(-1, *self.recipe["shape"])
            if not np.isfinite(vectors).all():
                raise MimicapError(
                    f"{done.video.path}: the output of {self.recipe['name']} ({self.recipe['layer']}) is not "
                    "finite in float16, which ends at 65,504. Check the weights, or choose another layer."
                )
            decoded = done.decoded
            yield Extracted.of(done.video, done.times, vectors, decoded.problem, decoded.decoder, decoded.duration)


@contextmanager
def open_extractor(
    backbone: VideoBackbone, weights: Path | None, device: str, threads: int, local: Seeded | None = None
) -> Iterator[Extractor]:
    """An extractor on the device that a user named (`auto` takes a free card), using `threads` cores."""
    torch.set_num_threads(threads)
    tune_host()
    with devices.acquire_device(device) as claimed:
        # A card needs every core to decode for it. On a CPU the network is most of the work.
        decoders = threads if claimed.type == "cuda" else max(threads // 2, 1)
        with Extractor(backbone, weights, claimed, decoders, local) as extractor:
            yield extractor


def _collect(output: Tensor, owners: list[_Waiting]) -> None:
    for owner, vector in zip(owners, output.cpu().numpy(), strict=False):
        owner.vectors.append(vector)
