"""The bundled model, as a new user meets it. It downloads ResNet-18 from the hub."""

import json

import pytest
from typer.testing import CliRunner

import mimicap
from mimicap.pipeline.cli.captioning.alignment import aligned_words, two_lines
from mimicap.pipeline.cli.captioning.forms import bundled_forms
from mimicap.pipeline.cli.main import app
from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo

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
    result = CliRunner().invoke(app, ["caption", *map(str, arguments)])
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [(row["video"], row["exemplar"], len(row["caption"].split())) for row in rows] == [
        (str(video), like, words)
        for video in sorted(videos.glob("demo*"))
        for like, words in zip(LIKE, (8, 7), strict=True)
    ]
    assert all(list(row) == ["video", "exemplar", "caption", "ted"] for row in rows)
    assert max(row["ted"] for row in rows[1::2]) <= 3
    assert result.exit_code == 1
    assert (
        "error: nowhere.mp4: there is no such file" in result.stderr
        and "broken.mp4: it is not a video" in result.stderr
    )


def test_with_no_exemplar_it_gives_a_plain_caption_and_three_other_forms(videos):
    failed, plain, *others = mimicap.caption([videos / "broken.mp4", min(videos.glob("demo*"))])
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
        mimicap.caption(videos, **options)


def test_words_stand_under_those_whose_place_they_take():
    pairs = aligned_words("(NP (DT the) (JJ enormous) (NN dog) (RB here))", "(NP (DT a) (NN elephant) (RB there))")
    assert two_lines(pairs, 80) == [("the enormous dog      here", "a            elephant there")]
    assert two_lines(pairs, 15) == [("the enormous", "a"), ("dog      here", "elephant there")]
