"""The real workflow, with several jobs on one card."""

import shutil

import pytest

from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo


@pytest.mark.cuda
def test_jobs_that_share_a_card_make_the_table(folder):
    for library in "snakemake", "av", "duckdb":
        pytest.importorskip(library, reason=f"needs {library}")
    clips = Demo(train=12, val=3, test=4, captions=4)
    folder.add_tiny_inputs()
    demo.draw_videos(clips, folder / "videos")
    demo.write_annotations(clips, folder / "captions.csv")
    (folder / ".tools").mkdir()
    (folder / ".tools/nvidia-smi").symlink_to(shutil.which("nvidia-smi"))
    methods, toy = ["smcg-all-rec", "vct"], {"videos": "videos", "annotations": "captions.csv", "shards": 2}
    folder.configure(datasets={"toy": toy}, methods=methods, device="cuda", parser="general", jobs_per_card=4)
    folder.run("results/tables/toy.csv", "--cores", "4")
    assert list(folder.table("toy")) == methods
    logs = [
        log for name in ("extract/*/*", "train", "predict") for log in folder.path.glob(f"results/logs/**/{name}.log")
    ]
    assert len(logs) >= 6 and all("device: cuda" in log.read_text() for log in logs)
