"""Mistakes that must end in one plain message, before any job runs."""

import socket
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--config", "methds=all"], "`methds` is not a key. Did you mean `methods`?"),
        (["results/tables/mrsvtt.csv"], "no dataset called `mrsvtt`. Choose from: demo, msrvtt"),
        (["results/msrvtt/clips.parquet"], "resources/msrvtt"),
        (["results/msvd/features/irv2/000.parquet"], "resources/msvd/videos"),
        (["results/msvd/corpus.parquet"], "`exemplars.corpus`"),
    ],
)
def test_it_is_refused(folder, arguments, said):
    assert said in folder.refusal(*arguments)
    assert not (folder / "results").exists()


@pytest.mark.long
def test_a_failed_download_says_where_to_get_the_file_and_where_to_put_it(folder):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{unused.getsockname()[1]}"
        error = folder.refusal("resources/downloads/glove.840B.300d.zip", HF_ENDPOINT=hub, HF_HOME=str(folder / "hub"))
    assert "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.840B.300d.zip" in error
    assert "save it as resources/downloads/glove.840B.300d.zip. Or set `vectors: hub`." in error


def test_planning_imports_no_torch():
    modules = ", ".join(f"mimicap.pipeline.planning.{name}" for name in ("calls", "messages", "runs", "text", "video"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; sys.exit('torch' in sys.modules)"], check=True)
