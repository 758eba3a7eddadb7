import itertools

import pytest

from mimicap.pipeline.evaluation.scoring import SCORES


@pytest.fixture
def scores(tmp_path):
    """Write a run's per-item table. Each metric that is given alternates 1 below and 1 above its value."""
    numbers = itertools.count()

    def write(method, features="resnet18", seed=0, preset="cpu", clips=10, notes=(), **metrics):
        path = tmp_path / f"{next(numbers)}.parquet"
        rows = [
            {"clip_id": f"c{clip}"} | {name: value + (-1) ** clip for name, value in metrics.items()}
            for clip in range(clips)
        ]
        about = {"method": method, "features": features, "seed": seed, "preset": preset, "notes": notes}
        SCORES.write(path, rows, about | {"split_clips": max(clips, 40), "signature": "refs:1|tok:ptb"})
        return path

    return write


@pytest.fixture
def outputs(tmp_path):
    return {"csv": tmp_path / "t.csv", "markdown": tmp_path / "t.md", "latex": tmp_path / "t.tex"}
