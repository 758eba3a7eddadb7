"""Choose a device, prove that it works, and set it up."""

import ctypes
import logging
import os
import platform
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from mimicap.pipeline.core.cards import NEEDS_CARD, count_cards, lock_card, query
from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)
# Outside `mimicap`, so that its lines reach a job's log and not the terminal.
job_log = logging.getLogger("device")
job_log.setLevel(logging.INFO)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
OLDEST_DRIVER = {"11": 450, "12": 525, "13": 580}  # for each major version of CUDA
OTHER_BUILD = "pip install --force-reinstall torch=={} torchvision --index-url https://download.pytorch.org/whl/{}"
USE_THE_CPU = "To do without a GPU, set `device=cpu`."


@contextmanager
def acquire_device(name: str = "auto") -> Iterator[torch.device]:
    """Yield the device called `name`, and log it. For `auto` and `cuda` that is a locked place on a working card.

    Cards are those that `CUDA_VISIBLE_DEVICES` leaves, so a cluster's assignment is obeyed. A named card (`cuda:1`)
    takes no lock. A card's fault inside the block becomes a MimicapError.
    """
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise MimicapError(f"there is no device called `{name}`. Use auto, cpu, cuda or cuda:N.")
    with ExitStack() as held:
        device = torch.device("cpu") if name == "cpu" else _working_card(name, held)
        if device.type == "cuda":
            torch.cuda.set_device(device.index)
            log.info(f"device: {device}, {torch.cuda.get_device_name(device.index)}")
        else:
            job_log.info(f"device: cpu, threads: {torch.get_num_threads()}")
        try:
            yield device
        except RuntimeError as error:
            if device.type != "cuda" or not is_device_fault(error):
                raise
            job_log.info("where the card failed:", exc_info=True)
            advice = "Check the card with `nvidia-smi` and `mimicap doctor`, and run again."
            if is_out_of_memory(error):
                advice = "Stop what else is using it, or lower `jobs_per_card` or the method's `training.batch_size`."
            raise MimicapError(f"{device} failed ({_first_line(error)}). {advice}") from error


def why_unusable(name: str = "auto") -> str | None:
    """Run one kernel on each card that `name` may mean. One that is merely full is passed over, if another works."""
    try:
        faults = {index: _try_kernel(index) for index in _cards_called(name)}
    except MimicapError as error:
        return str(error)
    for index, fault in faults.items():
        if fault and (all(faults.values()) or not is_out_of_memory(fault)):
            return _explain(index, fault)
    return None


def is_device_fault(error: BaseException) -> bool:
    """PyTorch has a class for few of them: cuBLAS and cuDNN raise a plain RuntimeError."""
    named = re.search(r"CUDA|CUBLAS|CUDNN|cuDNN|DefaultCPUAllocator", str(error))
    return isinstance(error, torch.OutOfMemoryError) or (isinstance(error, RuntimeError) and bool(named))


def is_out_of_memory(error: BaseException) -> bool:
    named = re.search("out of memory|ALLOC_FAILED|DefaultCPUAllocator", str(error))
    return isinstance(error, torch.OutOfMemoryError) or (is_device_fault(error) and bool(named))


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


def _working_card(name: str, held: ExitStack) -> torch.device:
    """For `auto` it may be the CPU, unless the workflow has said that its jobs need a card."""
    may_use_cpu = name == "auto" and not os.environ.get(NEEDS_CARD)
    try:
        cards = _cards_called(name)
        while True:
            with ExitStack() as attempt:
                index = cards[0]
                if ":" not in name:
                    ids = {str(torch.cuda.get_device_properties(card).uuid): card for card in cards}
                    index = ids[attempt.enter_context(lock_card(list(ids)))]
                if not (fault := _try_kernel(index)):
                    held.push(attempt.pop_all())
                    return torch.device("cuda", index)
            cards.remove(index)
            if not cards:
                raise MimicapError(_explain(index, fault))
            log.warning(f"warning: another card is used, since {_explain(index, fault)}")
    except MimicapError as error:
        if not may_use_cpu:
            raise MimicapError(f"a GPU is needed, but {error} {USE_THE_CPU}") from None
        if count_cards():
            log.warning(f"warning: the CPU is used, since {error}")
    return torch.device("cpu")


def _cards_called(name: str) -> list[int]:
    with warnings.catch_warnings(action="ignore"):  # PyTorch's own words for an old driver name no fix
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if not count:
        raise MimicapError(_why_no_card())
    # SLURM shows a job only the card that it was granted, as number 0.
    if ":" not in name or (count == 1 and "SLURM_JOB_ID" in os.environ):
        return list(range(count))
    if (index := int(name.partition(":")[2])) >= count:
        raise MimicapError(f"there is no `{name}`: PyTorch's last card is `cuda:{count - 1}`. Correct `device`.")
    return [index]


def _why_no_card() -> str:
    if not count_cards():
        return "PyTorch finds no CUDA card, and `nvidia-smi` lists none that `CUDA_VISIBLE_DEVICES` leaves."
    if not torch.version.cuda:
        return f"this PyTorch was built without CUDA. Run `{_other_build('cu130')}`."
    driver = next(iter(query("driver_version").values()), "")
    needed = OLDEST_DRIVER.get(torch.version.cuda.partition(".")[0], 0)
    if (major := driver.partition(".")[0]).isdigit() and int(major) < needed:
        older = f", or run `{_other_build('cu126')}`" if int(major) >= OLDEST_DRIVER["12"] else ""
        return f"NVIDIA's driver is {driver}, and PyTorch {torch.__version__} needs {needed}. Update the driver{older}."
    return "`nvidia-smi` lists a card that PyTorch cannot open. `python -c 'import torch; torch.cuda.init()'` says why."


def _try_kernel(index: int) -> RuntimeError | None:
    """PyTorch calls a card available even if it was built with no code for it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=torch.device("cuda", index)).item()
    except RuntimeError as error:
        return error
    return None


def _explain(index: int, fault: RuntimeError) -> str:
    advice = "Check it with `nvidia-smi`, or leave it out of `CUDA_VISIBLE_DEVICES`."
    if is_out_of_memory(fault):
        advice = "Stop what else is using it."
    elif "no kernel image" in str(fault):
        build = "cu126" if torch.cuda.get_device_capability(index) < (7, 5) else "cu130"
        advice = f"This build of PyTorch has no code for it. Run `{_other_build(build)}`."
    return f"cuda:{index} ({torch.cuda.get_device_name(index)}) cannot run a kernel ({_first_line(fault)}). {advice}"


def _other_build(cuda: str) -> str:
    return OTHER_BUILD.format(torch.__version__.partition("+")[0], cuda)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0]
