import av
import numpy as np

from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.demo_scenes import COLOURS, DIRECTIONS, SHAPES
from mimicap.pipeline.datasets.settings import Demo
from mimicap.pipeline.text.normalise import words

SMALL = Demo(train=16, val=2, test=2)
# How much of its bounding box each shape fills, from geometry.
FILL = {"box": 1.0, "ball": 0.785, "triangle": 0.5, "star": 0.38}


def nearest(value, options):
    return min(options, key=lambda name: np.linalg.norm(np.subtract(options[name], value)))


def test_the_pixels_show_the_scene(tmp_path):
    demo.draw_videos(SMALL, tmp_path / "videos")
    assert sorted(path.stem for path in (tmp_path / "videos").iterdir()) == demo.video_ids(SMALL)
    for video_id in demo.video_ids(SMALL):
        with av.open(tmp_path / "videos" / f"{video_id}.mp4") as container:
            first, *_, last = (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))
        before, after = (np.argwhere(frame.max(axis=2) > 130)[:, ::-1] for frame in (first, last))
        seen = (
            nearest(np.median(first[before[:, 1], before[:, 0]], axis=0), COLOURS),
            nearest(len(before) / np.prod(np.ptp(before, axis=0) + 1), FILL),
            nearest(after.mean(axis=0) - before.mean(axis=0), DIRECTIONS),
        )
        assert seen == demo.scene_of(SMALL, video_id)


def test_the_same_settings_give_the_same_bytes(tmp_path):
    def made(name, seed):
        settings, folder = Demo(train=1, val=1, test=1, seed=seed), tmp_path / name
        demo.draw_videos(settings, folder)
        demo.write_annotations(settings, folder / "captions.csv")
        demo.write_corpus(settings, folder / "corpus.txt")
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    first = made("first", 0)
    assert made("again", 0) == first
    assert not made("other", 1).items() & first.items()


def test_every_caption_names_its_own_colour_and_shape(tmp_path, built):
    demo.write_annotations(Demo(), tmp_path / "captions.csv")
    result = built([tmp_path / "captions.csv"])
    assert result.counts == (192, 24, 36)
    assert len({(row["clip_id"], row["text"]) for row in result.captions}) == 252 * 12
    for row in result.captions:
        scene, tokens = demo.scene_of(Demo(), row["clip_id"]), row["text"].split()
        assert set(tokens) & {*COLOURS, *SHAPES} == {scene.colour, scene.shape}
        assert 6 <= len(tokens) <= 16


def test_exemplars_give_nothing_away_and_exercise_the_filters(tmp_path):
    demo.write_corpus(Demo(), tmp_path / "corpus.txt")
    sentences = [words(line) for line in (tmp_path / "corpus.txt").read_text().splitlines()]
    assert not {word for sentence in sentences for word in sentence} & {*COLOURS, *SHAPES}
    lengths = [len(sentence) for sentence in sentences]
    assert min(lengths) < 8
    assert max(lengths) > 30
    assert sum(8 <= length <= 30 for length in lengths) > 400
