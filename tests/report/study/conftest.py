import csv
import itertools
from types import SimpleNamespace

import av
import numpy as np
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.report.study.kit import write_kit
from mimicap.pipeline.report.study.outcome import write_outcome

ANIMALS = ["cat", "dog", "fox", "hen", "owl"]
EXEMPLARS = ["old town at sunset", "there is a heron", "the baker walks home"]
# `plain` and `twin` write the same words. The `owl` has no video.
METHODS = {
    "copier": lambda animal, exemplar: exemplar,
    "plain": lambda animal, exemplar: f"the {animal} runs",
    "twin": lambda animal, exemplar: f"the {animal} runs",
    "wordy": lambda animal, exemplar: f"{exemplar} and the {animal} 's tail",
}


def write_video(path, red):
    """Four seconds at three frames a second. Red tells the clip, and green is 20 times the frame's number."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", 3)
        stream.width, stream.height = 64, 36
        for number in range(12):
            pixels = np.full((36, 64, 3), (red, 20 * number, 90), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


@pytest.fixture(scope="session")
def make_kit(tmp_path_factory):
    """Write a kit of five clips, three exemplars each."""
    videos = tmp_path_factory.mktemp("videos")
    for number in range(len(ANIMALS) - 1):
        write_video(videos / f"clip_{number}.mp4", red=40 + 50 * number)
    clips = videos.parent / "study_clips.parquet"
    names = {f"clip_{number}": animal for number, animal in enumerate(ANIMALS)}
    tables.CLIPS.write(clips, [{"clip_id": name, "video_id": name, "split": "test"} for name in names])

    def make(methods=METHODS, samples=5, seed=0, sheet=False, **settings):
        folder = tmp_path_factory.mktemp("kit")
        for method, caption in methods.items():
            rows = [
                {"clip_id": name, "exemplar": exemplar, "caption": caption(animal, exemplar)}
                for (name, animal), exemplar in itertools.product(names.items(), EXEMPLARS)
            ]
            tables.PREDICTIONS.write(folder / f"{method}.parquet", rows, {"method": method})
        page, key = folder / "page.html", folder / "key.parquet"
        if sheet:
            settings["sheet"] = folder / "sheet"
        predictions = [folder / f"{method}.parquet" for method in methods]
        write_kit(predictions, clips, videos, samples, seed, page, key, **settings)
        study, rows = tables.STUDY_KEY.about(key)["study"], tables.STUDY_KEY.read(key).to_pylist()
        return SimpleNamespace(page=page, key=key, sheet=folder / "sheet", study=study, rows=rows)

    return make


@pytest.fixture(scope="session")
def paper_kit(make_kit):
    return make_kit(sheet=True)


@pytest.fixture(scope="session")
def marks_kit(make_kit):
    return make_kit(sheet=True, rubric="marks", per_clip=2)


@pytest.fixture
def outcome(tmp_path):
    """Run the outcome's stage, and read its tables by source, aspect and method."""

    def run(key, *files):
        shares, agreement, svg, pdf = (tmp_path / name for name in ("shares.csv", "agreement.csv", "f.svg", "f.pdf"))
        write_outcome(list(files), key, shares, agreement, svg, pdf)
        assert pdf.read_bytes().startswith(b"%PDF")
        shares, agreement = (list(csv.DictReader(file.read_text().splitlines())) for file in (shares, agreement))
        return SimpleNamespace(
            shares={(row["source"], row["aspect"], row["method"]): row for row in shares},
            agreement={(row["source"], row["aspect"]): row for row in agreement},
            figure=svg.read_text(),
        )

    return run
