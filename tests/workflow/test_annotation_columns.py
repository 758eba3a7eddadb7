"""Annotations with names and cells of their own, through the real workflow."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mimicap.pipeline.core import tables

TARGET = "results/films/clips.parquet"


@pytest.mark.long
def test_columns_that_are_not_ours_are_refused_until_the_config_names_them(folder):
    splits = {"a": "train", "b": "val", "c": "test"}
    rows = [
        {"film": f"{split}/{video}.mp4", "blurbs": "['a cat naps', 'it sleeps']", "when": [0, 2.5], "rating": 3}
        for video, split in splits.items()
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / "films.parquet")
    dataset = {"videos": "videos", "annotations": "films.parquet"}
    folder.configure(preset="cpu", datasets={"films": dataset})
    refused = folder.attempt(TARGET)
    assert refused.returncode and "Its keys are film, blurbs, when, rating" in refused.stdout
    assert "`source.columns`" in refused.stdout and "Traceback" not in refused.stdout

    columns = {"video": "film", "caption": "blurbs", "times": "when"}
    folder.configure(datasets={"films": dataset | {"source": {"columns": columns}}})
    assert "columns not used: rating" in folder.run(TARGET)
    clips = tables.CLIPS.read(folder / TARGET).to_pylist()
    assert {clip["clip_id"]: clip["split"] for clip in clips} == {f"{v}@0-2.5": split for v, split in splits.items()}
    captions = tables.CAPTIONS.read(folder / "results/films/captions.parquet")
    assert captions["text"].to_pylist() == ["a cat naps", "it sleeps"] * 3
