"""Folders in which the real workflow runs, as a user would run it."""

import csv
import functools
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import yaml

from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo
from mimicap.pipeline.text.normalise import words

TINY_MODEL = {"width": 16}
BRIEF_TRAINING = {"epochs": 2, "batch_size": 16, "min_word_count": 1}
# Everything is as small as it can be, and nothing is downloaded.
TINY = {
    "preset": "cpu",
    "device": "cpu",
    "vectors": "vectors.txt",
    "exemplars": {"corpus": "sentences.txt", "per_clip": 3},
    "backbones": {"tiny": {"name": "test_resnet", "weights": "random", "size": 32}},
    "feature_sets": {"tiny": {"frames": "tiny"}},
    "smcg": {"features": "tiny", "model": TINY_MODEL, "training": BRIEF_TRAINING},
    "vct": {"features": "tiny", "model": TINY_MODEL, "training": BRIEF_TRAINING},
}


@dataclass
class Folder:
    path: Path
    java: bool = False  # METEOR takes ten seconds to start

    def __truediv__(self, name):
        return self.path / name

    @property
    def settings(self):
        file = self / "mimicap.yaml"
        return yaml.safe_load(file.read_text()) if file.exists() else {}

    def configure(self, **keys):
        (self / "mimicap.yaml").write_text(yaml.safe_dump(self.settings | keys))

    def copy(self, path):
        return Folder(shutil.copytree(self.path, path, symlinks=True))

    def add_tiny_inputs(self):
        demo.write_corpus(Demo(), self / "sentences.txt")
        random = np.random.default_rng(0)
        known = sorted({*words((self / "sentences.txt").read_text()), "red", "blue", "ball", "box", "star"})
        lines = (" ".join([word, *map(str, random.normal(size=8).round(3))]) for word in known)
        (self / "vectors.txt").write_text("\n".join(lines))
        self.configure(**TINY)

    def start(self, *arguments, **variables):
        environment = os.environ | variables
        if not self.java:
            (tools := self / ".tools").mkdir(exist_ok=True)
            for name in "bash", "which":  # the SLURM plugin, if it is installed, runs the second
                if not (tools / name).exists():
                    (tools / name).symlink_to(shutil.which(name))
            environment["PATH"] = str(tools)
        command = [sys.executable, "-m", "mimicap", "run", "--cores", "2", *arguments]
        return subprocess.Popen(
            command, cwd=self.path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def attempt(self, *arguments, **variables):
        with self.start(*arguments, **variables) as process:
            output, _ = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, output)

    def run(self, *arguments, **variables):
        result = self.attempt(*arguments, **variables)
        assert result.returncode == 0, result.stdout[-6000:]
        return result.stdout

    def refusal(self, *arguments, **variables):
        """The last error that a failing command prints."""
        result = self.attempt(*arguments, **variables)
        assert result.returncode and "Traceback" not in result.stdout, result.stdout[-6000:]
        return re.findall(r"^error: .*", result.stdout, re.MULTILINE)[-1]

    def command(self, *arguments):
        """Any of mimicap's other commands."""
        return subprocess.run(
            [sys.executable, "-m", "mimicap", *arguments], cwd=self.path, capture_output=True, text=True
        )

    def python(self, script, **variables):
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=self.path, env=os.environ | variables, text=True)

    def planned(self, *arguments, **variables):
        """How many jobs of each rule Snakemake's dry run lists."""
        output = self.run("--dry-run", *arguments, **variables)
        return Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))

    def table(self, name):
        with (self / f"results/tables/{name}.csv").open(newline="") as stream:
            return {row["method"]: row for row in csv.DictReader(stream)}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    return lambda name, **options: Folder(tmp_path_factory.mktemp(name), **options)


@pytest.fixture(scope="session")
def finished_toy(new_folder):
    """A user's own dataset, run to its table. One file is no video, and one caption is hostile."""
    toy, clips = new_folder("toy project"), Demo(train=12, val=3, test=4, captions=4)
    toy.add_tiny_inputs()
    demo.draw_videos(clips, toy / "my videos")
    demo.write_annotations(clips, toy / "captions.csv")
    (toy / "my videos/broken.mp4").write_text("not a video")
    with (toy / "captions.csv").open("a", newline="") as stream:
        hostile = "=HYPERLINK(\"x\") </script><img src=x onerror=document.title='hacked'><b>a red ball</b>; "
        hostile += "$(touch hacked) '); DROP TABLE clips; --"
        csv.writer(stream).writerows([["broken", "a ball", "test"], [demo.video_ids(clips)[-1], hostile, "test"]])
    toy.configure(
        datasets={"toy": {"videos": "my videos", "annotations": "captions.csv", "shards": 2}},
        methods=["smcg-all-rec", "vct"],
    )
    toy.output, toy.hostile = toy.run("results/tables/toy.csv", "results/reports/toy.html"), hostile
    return toy


@pytest.fixture
def toy(finished_toy, tmp_path):
    """The finished project, moved elsewhere, for a test to change."""
    moved = finished_toy.copy(tmp_path / "moved")
    moved.plan = functools.partial(moved.planned, "results/tables/toy.csv")
    return moved
