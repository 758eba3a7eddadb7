"""The speed of each stage on one device, at the papers' sizes, from generated weights and data."""

import multiprocessing
import os
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from threading import Barrier

import numpy as np
import torch

from mimicap.pipeline.cli.estimate.backbones import batches
from mimicap.pipeline.cli.estimate.networks import ClipShape, Untrained
from mimicap.pipeline.cli.estimate.timing import seconds_each
from mimicap.pipeline.config import Config, load_config
from mimicap.pipeline.core.devices import tune_host
from mimicap.pipeline.drafting.questions import Question
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.features.backbones import Timm, VideoBackbone
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.planning.machine import MOST_JOBS_PER_CARD, THREADS_BESIDE_A_CARD
from mimicap.pipeline.text.tagset import coarse_tag
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.training.vocabulary import SPECIAL
from mimicap.pipeline.video.scan import VideoFile

SECONDS = 4.0
# MSR-VTT's, with Inception-ResNet-v2 and C3D.
WORDS = 13_474
SHAPES = {"frames": ClipShape(30, [1536]), "motion": ClipShape(1, [8192]), "local": ClipShape(4, [64, 2080])}
TINY_SHAPES = {"frames": ClipShape(2, [8]), "motion": ClipShape(1, [8]), "local": ClipShape(1, [2, 8])}


@dataclass(frozen=True)
class Speeds:
    """Each method gives units a second. With `tiny`, all is too small for the figures to mean anything."""

    device: torch.device
    tiny: bool
    scratch: Path

    def rows(self) -> list[tuple[str, str, Callable[[], float]]]:
        """What is timed, its unit, and how."""
        frames = self._label("irv2")
        return [
            (f"Extraction, {frames}, the network alone", "frames", partial(self.network, "irv2")),
            (f"Extraction, {self._label('c3d')}, the network alone", "inputs", partial(self.network, "c3d")),
            (f"Extraction, {frames}, from MP4 files, decoders: {self._decoders}", "frames", self.extraction),
            *(
                (f"Training `{method}`", "captions", partial(self.training, method))
                for method in ("smcg-all-rec", "smcg-bn", "scaffold", "vct")
            ),
            (f"Training `smcg-all-rec` in {self._jobs} jobs at once, in all", "captions", self.sharing),
            ("Search with `smcg-all-rec`, beam 5", "captions", partial(self.search, "smcg-all-rec")),
            ("Search with `vct`, beam 5", "captions", partial(self.search, "vct")),
            ("Drafting 12 captions from 3 frames, with no checker or facts", "clips", self.drafting),
        ]

    def network(self, name: str) -> float:
        with Extractor(self._backbone(name), None, self.device) as extractor:
            return self._rate(batches(extractor))

    def extraction(self) -> float:
        video = VideoFile.at(_write_video(self.scratch / "video.mp4", seconds=1 if self.tiny else 15))
        with Extractor(self._backbone("irv2"), None, self.device, self._decoders) as extractor:
            count = self._decoders * (1 if self.tiny else 16)
            return self._rate(sum(len(result.times) for result in extractor.extract([video] * count)) for _ in range(9))

    def training(self, method: str, together: Barrier | None = None) -> float:
        torch.set_num_threads(1 if self.tiny else THREADS_BESIDE_A_CARD)
        tune_host()
        if self.device.type == "cuda":  # a new process would wait for card 0
            torch.cuda.set_device(self.device)
        steps = self._untrained(method).steps(self._config.method(method).training)
        if together:
            warm = next(steps)
            together.wait(timeout=120)
            return self._rate(chain([warm], steps))
        return self._rate(steps)

    def sharing(self) -> float:
        processes = multiprocessing.get_context("spawn")
        with processes.Manager() as manager, ProcessPoolExecutor(self._jobs, processes) as pool:
            together = manager.Barrier(self._jobs)
            return sum(pool.map(self.training, ["smcg-all-rec"] * self._jobs, [together] * self._jobs))

    def search(self, method: str) -> float:
        untrained = self._untrained(method)
        return self._rate(untrained.searches([caption.tree for caption in untrained.captions], beam=5, a_clip=20))

    def drafting(self) -> float:
        from benchmarks.generated_drafter import write_drafter
        from mimicap.pipeline.drafting.local import LocalModel

        model, settings = LocalModel(write_drafter(self.scratch / "drafter", self.tiny), self.device), DraftSettings()
        questions = [Question(prompt, "A", ".", 16, settings.samples_a_prompt) for prompt in settings.prompts]
        pixels = np.random.default_rng(0)

        def clips() -> Iterator[int]:
            while True:
                list(
                    model.answer(list(pixels.integers(256, size=(settings.frames, 288, 512, 3), dtype="u1")), questions)
                )
                yield 1

        return self._rate(clips())

    def _rate(self, steps: Iterator[int]) -> float:
        return 1 / seconds_each(steps, 0 if self.tiny else SECONDS)

    def _untrained(self, method: str) -> Untrained:
        network, shapes = self._config.method(method).network, TINY_SHAPES if self.tiny else SHAPES
        words = [f"w{number}" for number in range(20 if self.tiny else WORDS)]
        wanted = {kind: shapes[kind] for kind in network.packs(self._config.feature_sets["irv2-c3d"])}
        return Untrained(network, wanted, SPECIAL + words, _captions(2 if self.tiny else 64, words), self.device)

    def _backbone(self, name: str) -> VideoBackbone:
        if self.tiny:
            return Timm(name="test_resnet", weights="random", size=32)
        return self._config.backbones[name].model_copy(update={"weights": "random"})

    def _label(self, name: str) -> str:
        return f"a tiny stand-in for `{name}`" if self.tiny else f"`{name}`"

    @property
    def _config(self) -> Config:
        return load_config({}, "demo" if self.tiny else "paper")

    @property
    def _decoders(self) -> int:
        return 1 if self.tiny else min(len(os.sched_getaffinity(0)), 8)

    @property
    def _jobs(self) -> int:
        return 2 if self.tiny else MOST_JOBS_PER_CARD


def _captions(clips: int, words: list[str]) -> list[Caption]:
    """20 a clip, of 6, 9 or 12 words. MSR-VTT's have 9 on average."""
    draw, captions = random.Random(0), []
    for number, phrases in enumerate(islice(cycle([1, 2, 3]), 20 * clips)):
        tags = ["DT", "NN", "VBZ", *["IN", "DT", "NN"] * phrases]
        said = draw.choices(words, k=len(tags))
        form = "(ROOT (S (NP (DT {}) (NN {})) (VP (VBZ {})" + " (PP (IN {}) (NP (DT {}) (NN {})))" * phrases + ")))"
        captions.append(
            Caption(str(number // 20), " ".join(said), form.format(*said), list(map(coarse_tag, said, tags)))
        )
    return captions


def _write_video(path: Path, seconds: int) -> Path:
    """A drifting pattern, at MSR-VTT's 320x240 and 30 frames a second."""
    import av

    pattern = np.random.default_rng(0).integers(256, size=(30, 40, 3), dtype="u1").repeat(8, 0).repeat(8, 1)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.width, stream.height = 320, 240
        for number in range(30 * seconds):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(pattern, number, 1), "rgb24")))
        container.mux(stream.encode())
    return path
