"""Choose a device and set it up, and keep two jobs off one card."""

import ctypes
import logging
import os
import platform
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


@contextmanager
def acquire_device(name: str = "auto") -> Iterator[torch.device]:
    """Yield the device called `name`. For `auto` and `cuda` that is a card which no other job of ours holds.

    Snakemake counts GPUs and does not assign them, hence the lock. Cards are those that
    `CUDA_VISIBLE_DEVICES` leaves, so a cluster's assignment is obeyed. A named card (`cuda:1`) takes no lock.
    """
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise MimicapError(f"there is no device called `{name}`. Use auto, cpu, cuda or cuda:N.")
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise MimicapError(f"device `{name}` was asked for, but PyTorch finds no CUDA card. Use `auto` or `cpu`.")
    if name != "cuda":
        yield torch.device(name)
        return
    index, lock = _free_card()
    try:
        torch.cuda.set_device(index)
        yield torch.device("cuda", index)
    finally:
        lock.release()


def has_bfloat16(device: torch.device) -> bool:
    """Whether it has instructions for bfloat16. Emulated, that is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # an older PyTorch does not tell
    return device.type == "cpu" and bool(abilities.get("avx512_bf16"))


def autocast(device: torch.device, wanted: bool) -> torch.autocast:
    """bfloat16 if it is wanted and the device has it, and else full precision."""
    enabled = wanted and has_bfloat16(device)
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled=enabled)


def tune_host() -> None:
    # As a model converges, gradients too small for a normal float slow a CPU several times over.
    torch.set_flush_denormal(True)
    # glibc hands each large tensor back to the kernel, which must then zero its pages again at the next step.
    # Those over 32 MB still go back: kept too, they leave holes, and the heap of a long training never stops growing.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)


def _free_card() -> tuple[int, FileLock]:
    cards = [torch.cuda.get_device_properties(index).uuid for index in range(torch.cuda.device_count())]
    locks = [FileLock(Path(tempfile.gettempdir(), f"mimicap-{os.getuid()}-{card}.lock")) for card in cards]
    waited = False
    while True:
        for index, lock in enumerate(locks):
            with suppress(Timeout):
                lock.acquire(blocking=False)
                return index, lock
        if not waited:
            log.info("waiting for a free GPU")
            waited = True
        time.sleep(0.5)
