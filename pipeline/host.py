"""Process-wide settings that make networks on a CPU faster and change no result that matters."""

import ctypes
import platform

import torch

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def tune_host() -> None:
    # As a model converges, gradients too small for a normal float slow a CPU several times over.
    torch.set_flush_denormal(True)
    # glibc hands each large tensor back to the kernel, which must then zero its pages again at the next step.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
