"""`mimicap caption`, as a new user meets it. It downloads ResNet-18 and the draft model from the hub."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import mimicap
from mimicap.pipeline.cli.captioning.forms import bundled_forms
from mimicap.pipeline.cli.captioning.models import SMALL
from mimicap.pipeline.cli.main import app
from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo
from mimicap.pipeline.drafting.settings import DraftSettings

pytestmark = pytest.mark.xdist_group("caption")
LIKE = ["The old clock, it seems, doesn't tick!", "there is a heron in the river"]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caption") / "videos"
    demo.draw_videos(Demo(train=2, val=2, test=2), folder)
    for extra in sorted(folder.iterdir())[2:]:
        extra.unlink()
    (folder / "broken.mp4").write_text("not a video")
    return folder


def test_every_video_gets_every_form_and_a_bad_one_stops_nothing(videos, tmp_path):
    (tmp_path / "like.txt").write_text(f"\r\n{LIKE[1]}\r\n", "utf-16")
    arguments = ["nowhere.mp4", videos, "--like", LIKE[0], "--like-file", tmp_path / "like.txt", "--json"]
    arguments += ["--model", "small"]
    result = CliRunner().invoke(app, ["caption", *map(str, arguments)])
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [(row["video"], row["exemplar"], len(row["caption"].split())) for row in rows] == [
        (str(video), like, words)
        for video in sorted(videos.glob("demo*"))
        for like, words in zip(LIKE, (8, 7), strict=True)
    ]
    assert all(list(row)[:4] == ["video", "exemplar", "caption", "ted"] for row in rows)
    assert rows[0]["sentence"][0].isupper() and rows[0]["sentence"].endswith("!")
    assert [bool(row["note"]) for row in rows] == [row["ted"] > 0 for row in rows]
    assert max(row["ted"] for row in rows[1::2]) <= 3
    assert result.exit_code == 1
    assert (
        "error: nowhere.mp4: there is no such file" in result.stderr
        and "broken.mp4: it is not a video" in result.stderr
    )


def test_with_no_exemplar_it_gives_a_plain_caption_and_three_other_forms(videos):
    failed, plain, *others = mimicap.caption([videos / "broken.mp4", min(videos.glob("demo*"))], model="small")
    assert (failed["caption"], plain["error"]) == (None, None) and "not a video" in failed["error"]
    assert plain["exemplar"] in bundled_forms()[0]
    assert len({row["exemplar"] for row in others} & set(bundled_forms()[1])) == 3
    assert len({row["caption"] for row in [plain, *others]}) == 4


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"like": "?!"}, "it has no words"),
        ({"like": "a " * 300}, "the limit is 200"),
        ({"model": "."}, "not a whole checkpoint"),
    ],
)
def test_bad_input_is_refused(videos, options, said):
    with pytest.raises(mimicap.MimicapError, match=said):
        mimicap.caption(videos, **{"model": "small"} | options)


@pytest.mark.long
def test_never_keeps_a_word_out_of_the_small_models_captions(videos):
    video = min(videos.glob("demo*"))
    [usual] = mimicap.caption(video, LIKE[1], model="small")
    [banned] = mimicap.caption(video, LIKE[1], model="small", never=(word := usual["caption"].split()[-1]))
    assert word not in banned["caption"].split()


@pytest.mark.long
def test_offline_it_warns_and_uses_the_small_model_unless_another_was_named(videos, tmp_path):
    video = min(videos.glob("demo*"))
    [small] = mimicap.caption(video, LIKE[1], model="small")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "mimicap", "caption", video, "--like", LIKE[1]]
    result = subprocess.run(command, env=offline, capture_output=True, text=True, check=True)
    assert "warning: the small model is used" in result.stderr
    assert f"  caption  {small['sentence']}\n" in result.stdout and "TED" not in result.stdout
    refused = subprocess.run([*command, "--model", "some/model"], env=offline, capture_output=True, text=True)
    assert refused.returncode == 1 and refused.stderr.splitlines()[-1].startswith("error: some/model: it is no folder")


def test_by_default_it_recasts_a_true_draft(hub_model, real_data):
    """An MSVD training clip of a boy who plays a guitar."""
    for name in DraftSettings().hub_models:
        hub_model(name)
    like = ["There is a heron standing in the river.", "The Fence Is Being Painted by a Volunteer"]
    there, passive = mimicap.caption(real_data / "msvd/videos/N2Cm0SLr0ZE_18_29.avi", like)
    assert there["sentence"].startswith("There is a") and there["sentence"].endswith(".")
    assert " Is Being " in passive["sentence"] and passive["caption"] == passive["sentence"].lower()
    assert all("guitar" in row["caption"] for row in (there, passive))


def test_a_captioner_loads_once(videos, tmp_path):
    model = shutil.copytree(SMALL, tmp_path / "model")
    first, second = sorted(videos.glob("demo*"))
    captioner = mimicap.Captioner(model)
    rows = captioner.caption(first, LIKE[0])
    shutil.rmtree(model)
    rows += captioner.caption(second, LIKE[0])
    assert rows == mimicap.caption([first, second], LIKE[0], model="small")
