"""Where a training run stands, kept on disk so that a killed run goes on as if it had not stopped."""

import io
import logging
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.tables import check_version

log = logging.getLogger(__name__)
VERSION = 1


@dataclass
class TrainState:
    step: int = 0
    sums: dict[str, Tensor] = field(default_factory=dict)  # of each loss term, so far in this epoch
    history: list[dict[str, Any]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = -torch.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class ResumeFile:
    """`key` stands for the run's settings and data. A file with another key is another run's, and is ignored."""

    path: Path
    key: str
    every: float  # seconds between saves
    earlier_key: str = ""  # what an earlier release called the same run

    def save(self, train_state: TrainState, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        device = next(model.parameters()).device
        state = {
            "version": VERSION,
            "key": self.key,
            "standing": vars(train_state),
            "model": model.state_dict(),
            "optimiser": optimizer.state_dict(),
            "random": torch.get_rng_state(),
            "cuda_random": torch.cuda.get_rng_state(device) if device.type == "cuda" else None,
        }
        # Through memory, because torch.save would turn a full disk's error into one that names no cause.
        buffer = io.BytesIO()
        torch.save(state, buffer)
        with atomic(self.path) as draft:
            draft.write_bytes(buffer.getbuffer())

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> TrainState:
        if not self.path.exists():
            return TrainState()
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            log.warning(f"{self.path} is damaged, so training starts afresh")
            return TrainState()
        check_version(self.path, state["version"], VERSION)
        if state["key"] not in (self.key, self.earlier_key):
            log.info("the settings or the data have changed since the unfinished run, so training starts afresh")
            return TrainState()
        device = next(model.parameters()).device
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimiser"])
        torch.set_rng_state(state["random"])
        if device.type == "cuda" and state["cuda_random"] is not None:
            torch.cuda.set_rng_state(state["cuda_random"], device)
        train_state = TrainState(**state["standing"])
        train_state.sums = {name: total.to(device) for name, total in train_state.sums.items()}
        log.info(f"resuming at step {train_state.step:,}")
        return train_state
