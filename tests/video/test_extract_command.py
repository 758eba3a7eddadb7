import duckdb
import pytest
import typer
from filelock import FileLock
from typer.testing import CliRunner

from mimicap import MimicapError
from mimicap.pipeline.cli.extract import extract

TINY = "--backbone test_resnet --weights random --size 32 --device cpu --threads 1 --out out"


@pytest.fixture
def run(video, tmp_path, monkeypatch):
    """The command, in a folder whose `videos` are two sound ones and an empty file."""
    monkeypatch.chdir(tmp_path)
    video(tmp_path / "videos" / "a.mp4")
    video(tmp_path / "videos" / "b.gif", codec="gif", pixels="rgb8")
    (tmp_path / "videos" / "empty.mp4").touch()
    app = typer.Typer()
    app.command()(extract)
    return lambda line: CliRunner().invoke(app, f"{TINY} {line}", catch_exceptions=False).stdout


def counts():
    return duckdb.sql("select video_id, count(vector) from 'out/features/*.parquet' group by 1 order by 1").fetchall()


def test_features_a_status_and_a_summary(run):
    assert run("videos").startswith("3 videos (2 ok, 0 partial, 1 failed), 12 vectors")
    assert counts() == [("a", 6), ("b", 6)]
    assert duckdb.sql("select video_id, status, reason from 'out/status.parquet'").fetchall() == [
        ("a", "ok", None),
        ("b", "ok", None),
        ("empty", "failed", "the file is empty"),
    ]


def test_a_new_video_redoes_one_shard(run, video, tmp_path):
    def written():
        return {(path, path.stat().st_mtime_ns) for path in tmp_path.glob("out/features/*")}

    run("videos")
    before = written()
    video(tmp_path / "c.mp4", frames=1)
    run("videos c.mp4")
    assert len(written() - before) == 1
    assert counts() == [("a", 6), ("b", 6), ("c", 1)]


@pytest.mark.parametrize(
    ("line", "message", "after"),
    [
        ("videos --fps 1", "another backbone or other settings", [("a", 2), ("b", 2)]),
        ("videos/a.mp4", "not named this time, such as `b`", [("a", 6)]),
    ],
)
def test_earlier_features_are_replaced_only_on_request(run, line, message, after):
    run("videos")
    with pytest.raises(MimicapError, match=message):
        run(line)
    assert counts() == [("a", 6), ("b", 6)]
    run(f"{line} --overwrite")
    assert counts() == after


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gone.mp4", "gone.mp4: there is no such file"),
        ("videos/empty.mp4", "none of the files gave any features"),
        ("videos --fps 0", "--fps: Input should be greater than 0"),
        ("videos --precision half", "--precision: Input should be 'auto' or 'float32'"),
        ("videos --weights gone.pth", "gone.pth: the backbone's weights are not there"),
        ("videos --out videos/a.mp4", "a.mp4: cannot write there"),
    ],
)
def test_mistakes_get_a_plain_message(run, line, message):
    with pytest.raises(MimicapError, match=message):
        run(line)


def test_two_runs_do_not_share_a_folder(run, tmp_path):
    with FileLock(tmp_path / "out" / ".lock"), pytest.raises(MimicapError, match="another `mimicap extract`"):
        run("videos")
