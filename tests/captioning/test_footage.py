"""Parts and scenes, formats, and `--out`. The model is a server on loopback, which names the colour it sees."""

import base64
import csv
import io
import json
import os
import shutil
import signal
import unicodedata
from pathlib import Path

import av
import numpy as np
import pytest
from filelock import FileLock
from PIL import Image
from typer.testing import CliRunner

import mimicap
from mimicap.pipeline.cli.captioning import drafted
from mimicap.pipeline.cli.main import app
from mimicap.pipeline.core import progress
from mimicap.pipeline.video import scenes

pytestmark = pytest.mark.xdist_group("caption")
COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}
SAID = [f"A {colour} ball is rolling." for colour in COLOURS]


def film(path, colours, seconds=2):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", 5, width=64, height=48)
        for colour in colours:
            for _ in range(5 * seconds):
                container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 48), COLOURS[colour]))))
        container.mux(stream.encode())


@pytest.fixture(scope="module")
def eyes(serve_chat):
    """It refuses whatever colours are in `refused`, as a server that has gone down does."""
    with serve_chat() as server, pytest.MonkeyPatch.context() as patch:

        def reply(prompt):
            address = server.requests[-1]["messages"][0]["content"][0]["image_url"]["url"]
            picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))
            colour = list(COLOURS)[picture.mean(axis=(0, 1)).argmax()]
            return (400, {"error": "down"}) if colour in server.refused else f"A {colour} ball is rolling."

        server.reply, parser = reply, drafted.load_parser("general")
        patch.setattr(drafted, "load_parser", lambda name: parser)  # loading it would be most of each test
        yield server


@pytest.fixture
def run(eyes, tmp_path, monkeypatch):
    """Run the command in a folder with `joined.mp4`, and with a video of each colour in `library`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    settings = {"model": "eyes", "endpoint": eyes.url, "facts": False, "frames": 1, "size": 64, "prompts": ["What?"]}
    Path("mimicap.yaml").write_text(json.dumps({"vlm": settings}))
    Path("library").mkdir()
    film("joined.mp4", COLOURS)
    for number, colour in enumerate(COLOURS):
        film(f"library/{number}.mp4", [colour])

    def run(*arguments, refused=()):
        shutil.rmtree("cache", ignore_errors=True)
        eyes.requests.clear()
        eyes.refused = refused
        return CliRunner().invoke(app, ["caption", "--forms", "0", *arguments])

    eyes.refused = ()
    return run


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def cues(path):
    """As FFmpeg reads them."""
    with av.open(str(path)) as container:
        stream = container.streams.subtitles[0]
        return [
            (packet.pts / 1000, (packet.pts + packet.duration) / 1000, stream.decode(packet)[0].dialogue.decode())
            for packet in container.demux(stream)
            if packet.size
        ]


def test_a_part_and_each_scene_get_their_own_caption(run):
    assert run("joined.mp4", "--start", "0:04", "--end", "99").stdout == (
        f"joined.mp4  00:00:04.000 to 00:00:06.000\n  caption  {SAID[2]}\n\n"
    )
    rows = map(json.loads, run("joined.mp4", "--scenes", "--json").stdout.splitlines())
    assert [(row["start"], row["end"], row["sentence"]) for row in rows] == [
        *zip((0, 2, 4), (2, 4, 6), SAID, strict=True)
    ]
    late = run("joined.mp4", "--start", "60", "--scenes")
    assert (late.exit_code, late.stderr) == (1, "error: joined.mp4: it has no frame from 60 s on, as it is 6 s long\n")


def test_a_long_video_captioned_whole_gets_one_hint(run, caplog):
    film("long.mp4", COLOURS, seconds=8)
    run("joined.mp4")
    run("long.mp4", "--end", "23")
    assert "hint" not in caplog.text
    run("long.mp4", "long.mp4")
    assert caplog.text.count("hint: long.mp4 is 24 s long") == 1


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_ffmpeg_reads_the_subtitles(run, suffix):
    Path(f"printed.{suffix}").write_text(run("joined.mp4", "--scenes", "--format", suffix).stdout)
    assert cues(f"printed.{suffix}") == [*zip((0, 2, 4), (2, 4, 6), SAID, strict=True)]
    run("library", "--format", suffix, "--out", "subtitles", "--like", "[<b>Tom</b> & Jerry -->] A dog is running")
    ((start, end, text),) = cues(f"subtitles/1.{suffix}")
    assert (start, end) == (0, 2)
    shown = unicodedata.normalize("NFKC", text)
    assert shown.startswith("<b>Tom</b> & Jerry -->") and "green ball" in shown


def test_names_stay_text_in_a_spreadsheet_and_on_the_terminal(run, caplog):
    names = ['=HYPERLINK("x"),é.mp4', "\x1b]0;title\x07\n.mp4"]
    for name in names:
        shutil.copy("library/0.mp4", name)
    Path("\x1b[2J.mp4").touch()
    run(*names, "--out", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfvideo,")
    assert [row["video"] for row in table("out.csv")] == [f"'{names[0]}", r"\x1b]0;title\x07\n.mp4"]
    for form in "text", "json", "csv":
        result = run(names[1], "\x1b[2J.mp4", "--format", form)
        assert r"error: \x1b[2J.mp4: the file is empty" in result.stderr
        assert "title" in result.stdout and not {"\x1b", "\x07"} & set(result.output)


def test_stills_and_frames(run):
    for folder in "photos", "frames":
        Path(folder).mkdir()
    for number, (name, colour) in enumerate(COLOURS.items()):
        Image.new("RGB", (64, 48), colour).save(f"photos/{number} {name}.png")
        for frame in range(6 * number, 6 * number + 6):
            Image.new("RGB", (64, 48), colour).save(f"frames/{frame}.jpg")
    run("photos", "frames", "--scenes", "--fps", "3", "--out", "out.csv")
    rows = table("out.csv")
    assert [row["sentence"] for row in rows] == SAID * 2
    assert [row["end"] for row in rows] == ["", "", "", "2.0", "4.0", "6.0"]


def test_subtitles_are_named_after_their_videos(run):
    for name in "take.1", "take.2":
        Path("library", name).mkdir()
        Image.new("RGB", (64, 48), COLOURS["red"]).save(f"library/{name}/1.jpg")
    Path("library/2.mp4").rename("library/day.2.mp4")
    assert run("library", "--images", "frames", "--format", "srt", "--out", "subtitles").exit_code == 0
    assert sorted(path.stem for path in Path("subtitles").glob("*.srt")) == ["0", "1", "day.2", "take.1", "take.2"]
    run("joined.mp4", "--scenes", "--format", "srt", "--out", "notes.txt")
    assert Path("notes.txt").read_text().count(" --> ") == 3


def test_long_work_shows_its_progress(run, caplog, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(scenes, "LARGE_FILE", Path("joined.mp4").stat().st_size - 1)
    caplog.set_level("INFO", "mimicap")
    run("library", "--out", "out.csv", "--scenes")
    assert "captioned: 2 of 3" in caplog.text and "finding its cuts" not in caplog.text
    run("library", "joined.mp4", "--out", "out.csv", "--scenes")
    for line in "1 to caption, and 3 done before", "joined.mp4: finding its cuts", "scenes of joined.mp4: 2 of 3":
        assert line in caplog.text


def test_ctrl_c_keeps_the_captions_and_says_how_to_carry_on(run, eyes, caplog, monkeypatch, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def interrupt_at_blue(prompt, reply=eyes.reply):
        if "blue" in (said := reply(prompt)):
            os.kill(os.getpid(), signal.SIGINT)
        return said

    monkeypatch.setattr(eyes, "reply", interrupt_at_blue)
    assert run("library", "--out", "out.csv").exit_code == 130
    assert [row["sentence"] for row in table("out.csv")] == SAID[:2]
    assert "the same command carries on" in caplog.text


@pytest.mark.parametrize(("video", "out"), [("library", "out.csv"), ("joined.mp4", "out.srt")])
def test_a_broken_run_keeps_its_captions_and_resumes(run, eyes, video, out):
    run(video, "--scenes", "--out", f"whole.{out}")
    assert run(video, "--scenes", "--out", out, refused=["blue"]).exit_code == 1
    assert SAID[1] in Path(out).read_text() and SAID[2] not in Path(out).read_text()
    os.truncate(out, Path(out).stat().st_size - 9)  # and a power cut tears both files
    with Path(f".{out}.resume").open("a") as journal:
        journal.write('{"video": "lib')
    for requests in 1, 0:
        assert run(video, "--scenes", "--out", out).exit_code == 0
        assert len(eyes.requests) == requests
        assert Path(out).read_bytes() == Path(f"whole.{out}").read_bytes()


def test_a_rerun_captions_only_what_is_new_changed_or_failed(run, eyes):
    Path("library/3.mp4").write_text("not downloaded yet")
    assert run("library", "--out", "out.csv").exit_code == 1
    film("library/3.mp4", ["red"])
    film("library/0.mp4", ["blue"], seconds=3)
    Path("library/1.mp4").unlink()
    assert run(str(Path("library").absolute()), "--out", "out.csv").exit_code == 0
    assert len(eyes.requests) == 2
    rows = [(Path(row["video"]).stem, row["sentence"]) for row in table("out.csv")]
    assert rows == [("1", SAID[1]), ("2", SAID[2]), ("0", SAID[2]), ("3", SAID[0])]


def test_out_never_replaces_other_work_unasked(run):
    out = Path("out.csv")
    out.write_text("my notes")
    assert "already" in str(run("joined.mp4", "--out", out.name).exception)
    assert out.read_text() == "my notes"
    run("joined.mp4", "--out", out.name, "--overwrite")
    assert "another `scenes`" in str(run("joined.mp4", "--out", out.name, "--scenes").exception)
    out.write_text(corrected := out.read_text().replace("ball", "cube"))
    assert "edited" in str(run("library", "--out", out.name).exception)
    assert out.read_text() == corrected
    out.unlink()
    with FileLock(".out.csv.lock"):
        assert "another run" in str(run("library", "--out", out.name).exception)
    run("library", "--out", out.name, "--scenes")
    assert [row["sentence"] for row in table(out)] == SAID


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--start soon", "not a time"),
        ("--start 5 --end 0:03", "must be after the start"),
        ("--format srt", "Add `--out FOLDER`"),
        ("--out all.srt", "Give --out a folder"),
        ("--out captions.xlsx", "Add --format"),
        ("--out captions.vtt --format srt", "its suffix says vtt"),
        ("--out captions.csv --json", "its suffix says csv"),
        ("--out library --json", "not a regular file"),
        ("--out library/0.mp4 --json --overwrite", "one of the files to caption"),
        ("--out joined.mp4/out.csv", "cannot be written"),
    ],
)
def test_bad_options_are_refused(run, arguments, said):
    error = run("library", *arguments.split()).exception
    assert isinstance(error, mimicap.MimicapError) and said in str(error)


def test_a_captioner_follows_its_caller_to_another_folder(run, monkeypatch):
    with mimicap.Captioner(forms=0) as captioner:
        assert [row["sentence"] for row in captioner.caption("joined.mp4", start=2, scenes=True)] == SAID[1:]
        monkeypatch.chdir("library")
        assert captioner.caption("0.mp4", "There is a heron in the river")[0]["caption"].startswith(
            "there is a red ball"
        )
    with pytest.raises(mimicap.MimicapError, match="closed"):
        captioner.caption("0.mp4")
