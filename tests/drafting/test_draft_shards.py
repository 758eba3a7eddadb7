import subprocess
import sys

import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.drafting.shards import draft

CLIPS = [
    ("a-whole", "v_a", "test", None, None),
    ("a-late", "v_a", "test", 1.0, 2.0),
    ("a-twin", "v_a", "test", 1.0, 2.0),
    ("b", "b", "test", None, None),
    ("b-train", "b", "train", 0.0, 1.0),
    ("broken", "broken", "test", None, None),
    ("absent", "absent", "test", None, None),
]
PRESENT = ["a-late", "a-twin", "a-whole", "b", "broken"]


@pytest.fixture
def run(tmp_path, footage, chat_server):
    """Draft some shard of a small dataset, and give its rows."""
    for name, first in ("a", 0), ("b", 20):
        footage.write(tmp_path / "videos" / f"{name}.mkv", [footage.striped(first + number) for number in range(8)])
    (tmp_path / "videos" / "broken.mp4").write_text("not a video")
    rows = [dict(zip(tables.CLIPS.schema.names, clip, strict=False)) for clip in CLIPS]
    tables.CLIPS.write(tmp_path / "clips.parquet", rows)
    served = DraftSettings(model="big", endpoint=chat_server.url, size=96, facts=False, retries=0)

    def run(shard=0, shards=1, settings=served, **options):
        paths = {"replies": tmp_path / "replies", "drafts": tmp_path / "drafts.parquet"}
        draft(tmp_path / "clips.parquet", tmp_path / "videos", "test", shard, shards, settings, **paths, **options)
        return tables.DRAFTS.read(paths["drafts"]).to_pylist()

    return run


def test_shards_hold_each_clip_once_and_a_failure_is_a_row(run):
    rows = sorted(run(0, 2) + run(1, 2), key=lambda row: row["clip_id"])
    assert [row["clip_id"] for row in rows] == PRESENT
    assert [(row["status"], row["caption"]) for row in rows] == [("ok", "A dog is running")] * 4 + [("failed", None)]
    assert [bool(row["reason"]) for row in rows] == [False] * 4 + [True]


def test_a_sample_is_taken_from_the_clips_that_have_a_video(run):
    assert [row["clip_id"] for row in run(sample=2)] == sorted(sample_of(PRESENT, 2))


def test_prompted_captions_have_a_row_for_each_exemplar(run, chat_server, tmp_path):
    chat_server.reply = lambda prompt: "" if "Silence" in prompt else prompt.split('"')[1].upper()
    columns = {"clip_id": ["b", "b", "broken"], "number": [0, 1, 0], "text": ["Dogs bark", "Silence", "Rain"]}
    tables.EXEMPLARS.write(tmp_path / "exemplars.parquet", columns)
    rows = run(exemplars=tmp_path / "exemplars.parquet")
    assert [(row["clip_id"], row["number"], row["exemplar"], row["caption"], row["status"]) for row in rows] == [
        ("b", 0, "Dogs bark", "DOGS BARK", "ok"),
        ("b", 1, "Silence", None, "failed"),
        ("broken", 0, "Rain", None, "failed"),
    ]


def test_a_broken_run_resumes_where_it_stopped(run, chat_server, tmp_path):
    """Three distinct clips, and two prompts each."""
    chat_server.reply = lambda prompt: (500, {}) if len(chat_server.requests) == 4 else "A dog is running."
    with pytest.raises(MimicapError, match="busy or failing"):
        run()
    assert not (tmp_path / "drafts.parquet").exists()
    assert len(run()) == len(PRESENT)
    assert len(chat_server.requests) == 3 * 2 + 1


def test_a_local_model_is_loaded_from_its_fetched_folder_and_then_not_at_all(run, tiny_model, tmp_path):
    settings = DraftSettings(model="someone/tiny", checker=None, samples=1, size=96)
    rows = run(settings=settings, models=[tiny_model], sample=2, device="cpu")
    assert any((tmp_path / "replies").rglob("*.json"))
    assert run(settings=settings, models=[tmp_path], sample=2, threads=2) == rows


def test_the_stage_imports_no_model_library():
    script = "import sys, mimicap.pipeline.drafting.shards; print(*sys.modules.keys() & {'torch', 'openai'})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
