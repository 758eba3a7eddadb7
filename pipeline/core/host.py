"""Process-wide settings that make networks on a CPU faster and change no result that matters."""

import ctypes
import platform

import torch

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def tune_host() -> None:
    # As a model converges, gradients too small for a normal float slow a CPU several times over.
    torch.set_flush_denormal(True)
    # glibc hands each large tensor back to the kernel, which must then zero its pages again at the next step.
    # Those over 32 MB still go back: kept too, they leave holes, and the heap of a long training never stops growing.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
