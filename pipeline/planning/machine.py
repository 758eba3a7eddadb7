"""How jobs share the machine: the threads that each rule gets, and the places on the cards."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mimicap.pipeline.config import Config
from mimicap.pipeline.core.cards import JOBS_PER_CARD, NEEDS_CARD, count_cards, megabytes, query
from mimicap.pipeline.core.errors import MimicapError

# SMCG's longest batch needs 7 GB at the papers' widths.
MEGABYTES_A_JOB, MOST_JOBS_PER_CARD = 8000, 4
# One launches the card's work, and one reads the next batch.
THREADS_BESIDE_A_CARD = 2
PROBE = "import sys; from mimicap.pipeline.core.devices import why_unusable; print(why_unusable(sys.argv[1]) or '')"


@dataclass
class Machine:
    config: Config
    config_for: Callable[[Any], Config]
    told_of_cards: bool = False  # whether Snakemake was given a `gpu` resource, as it is on a cluster
    workflow: Any = None  # Snakemake's, once `share_cards` has been called

    @cached_property
    def cards(self) -> int:
        """How many GPUs of this machine jobs may queue for."""
        if self.config.device == "cpu":
            return 0
        return min(count_cards(), 1) if ":" in self.config.device else count_cards()

    @property
    def gpus(self) -> int:
        """What a job that can use a card asks for: a GPU on a cluster, and a place on one here."""
        return int(self.config.device != "cpu" and (self.told_of_cards or self.cards > 0))

    @cached_property
    def jobs_per_card(self) -> int:
        """`--resources gpu=N` counts cards, so it gives each job its own unless the config says otherwise."""
        if self.config.jobs_per_card:
            return self.config.jobs_per_card
        if self.told_of_cards or not self.cards or "Exclusive_Process" in query("compute_mode").values():
            return 1
        smallest = min(megabytes("total").values(), default=0)
        return min(max(smallest // MEGABYTES_A_JOB, 1), MOST_JOBS_PER_CARD)

    def share_cards(self, workflow: Any) -> None:
        """Snakemake counts the places, and each job then locks one. A drafting model may be large: one a card."""
        self.workflow = workflow
        if not self.gpus or workflow.remote_exec:
            return
        os.environ[JOBS_PER_CARD] = str(self.jobs_per_card)
        if not self.told_of_cards:
            for name, count in ("gpu", self.cards * self.jobs_per_card), ("drafters", self.cards):
                if name not in workflow.global_resources:
                    workflow.register_resource(name, count)

    def threads(self, wildcards: Any) -> int:
        """For a job whose arithmetic a card takes over. `threads` in the config is the most that any job gets."""
        return self._within_limits(THREADS_BESIDE_A_CARD, wildcards)

    def decoding_threads(self, wildcards: Any) -> int:
        """A card waits for its decoders, so they share the cores, less one for the jobs that need no card."""
        if not (self.gpus and self._cores):
            return self.config_for(wildcards).threads
        return self._within_limits(max((self._cores - 1) // self._places, THREADS_BESIDE_A_CARD), wildcards)

    def _within_limits(self, wanted: int, wildcards: Any) -> int:
        most = self.config_for(wildcards).threads
        if not self.gpus:
            return most
        if self._cores:  # with few cores, every card still gets a job
            most = min(most, max(self._cores // max(min(self.cards, self._places), 1), 1))
        return min(wanted, most)

    @property
    def _places(self) -> int:
        return max(self._resource("gpu"), 1)

    @property
    def _cores(self) -> int | None:
        """None where Snakemake counts jobs and not cores, as on a cluster."""
        if self.workflow is None or self.workflow.remote_exec or self.workflow.nodes:
            return None
        return self._resource("_cores")

    def _resource(self, name: str) -> int:
        resource = self.workflow.global_resources[name]
        return getattr(resource, "value", resource)  # Snakemake 9.10 holds plain numbers

    def on_start(self) -> None:
        """Called once there are jobs to run, and so never by a dry run. None of them may miss its card silently."""
        if self.config.device == "cpu":
            return
        jobs = list(self.workflow.dag.needrun_jobs())
        waiting = [job.wildcards for job in jobs if job.resources.get("gpu") or job.rule.name == "train"]
        if not waiting:
            return
        presets = {(self.config_for(names) if names.get("dataset") else self.config).preset for names in waiting}
        needed = self.config.device != "auto" or "paper" in presets
        if self.workflow.non_local_exec:  # the cards are elsewhere, so each job checks its own
            pass
        elif not self.cards:
            if "paper" in presets:
                _warn("`nvidia-smi` lists no GPU, and the `paper` preset takes weeks without. Try `preset=cpu`.")
            return
        elif not (problem := why_unusable(self.config.device)):
            needed = True  # so that a card which fails later stops its job
        elif needed:
            self.workflow.persistence.unlock()  # the error ends the process at once
            raise MimicapError(f"a GPU is listed, but {problem} To do without it, add `--config device=cpu`.")
        else:
            _warn(f"jobs may run on the CPU, since {problem}")
        if needed:
            os.environ[NEEDS_CARD] = "1"


def why_unusable(device: str) -> str | None:
    """In a process of its own, or Snakemake would hold memory on every card for the whole run."""
    probe = subprocess.run([sys.executable, "-P", "-c", PROBE, device], capture_output=True, text=True)
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2] or f"exit status {probe.returncode}"
        return f"PyTorch crashed when it tried the card ({cause}). Install it again."
    return probe.stdout.strip() or None


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
