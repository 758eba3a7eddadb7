import json
from types import SimpleNamespace

import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.annotations import build
from mimicap.pipeline.datasets.settings import Source


@pytest.fixture
def write(tmp_path):
    """Write text as it is, or anything else as JSON."""

    def write(name, content):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return write


@pytest.fixture
def built(tmp_path):
    """Run the stage and read back what it wrote."""

    def built(files, **source):
        clips, captions = tmp_path / "clips.parquet", tmp_path / "captions.parquet"
        build(files, Source(**source), clips, captions)
        about, rows = tables.CLIPS.about(clips), tables.CLIPS.read(clips).to_pylist()
        return SimpleNamespace(
            clips={row["clip_id"]: row for row in rows},
            splits={row["clip_id"]: row["split"] for row in rows},
            captions=tables.CAPTIONS.read(captions).to_pylist(),
            counts=tuple(about["clips"][split] for split in ("train", "val", "test")),
            repairs={kind: found["examples"] for kind, found in about["repairs"].items()},
        )

    return built
