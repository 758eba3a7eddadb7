"""Whatever a user edits, and whatever dates the edits leave, the table is the one that a fresh run gives."""

import os
import random
import shutil

import pytest

from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo

TABLE = "results/tables/own.csv"
CLIPS = Demo(train=6, val=2, test=3, captions=3)


def any_date(draw, file):
    os.utime(file, draw.choice([None, (draw.uniform(1e9, 1.5e9),) * 2]))


def a_video(draw, project):
    return draw.choice(sorted((project / "videos").glob("demo*")))


def swap_videos(draw, project):
    first, second = draw.sample(sorted((project / "videos").glob("demo*")), 2)
    spare = first.rename(project / "spare")
    second.rename(first)
    spare.rename(second)


def add_stray_video(draw, project):
    any_date(draw, shutil.copy(a_video(draw, project), project / f"videos/stray{draw.randrange(1000)}.mp4"))


def add_test_clip(draw, project):
    name = f"new{draw.randrange(10**6)}"
    any_date(draw, shutil.copy(a_video(draw, project), project / f"videos/{name}.mp4"))
    with (project / "captions.csv").open("a") as captions:
        captions.write(f"{name},a red ball is rolling,test\n")
    any_date(draw, project / "captions.csv")


def correct_caption(draw, project):
    lines = (project / "captions.csv").read_text().splitlines()
    at = draw.randrange(1, len(lines))
    video, *_, split = lines[at].split(",")
    lines[at] = f"{video},a {draw.choice(['blue', 'red'])} star is falling slowly,{split}"
    (project / "captions.csv").write_text("\n".join(lines) + "\n")
    any_date(draw, project / "captions.csv")


def thin_corpus(draw, project):
    lines = (project / "sentences.txt").read_text().splitlines()
    (project / "sentences.txt").write_text("\n".join(draw.sample(lines, len(lines) * 3 // 4)))
    any_date(draw, project / "sentences.txt")


def change_shards(draw, project):
    own = project.settings["datasets"]["own"]
    project.configure(datasets={"own": own | {"shards": 3 - own["shards"]}})


def change_training(draw, project):
    smcg = project.settings["smcg"]
    project.configure(smcg=smcg | {"training": smcg["training"] | {"learning_rate": draw.choice([0.01, 0.02, 0.03])}})


def change_draw(draw, project):
    project.configure(exemplars=project.settings["exemplars"] | {"seed": draw.randrange(1, 100)})


def redate_inputs(draw, project):
    for file in [*sorted(project.path.glob("videos/*")), project / "captions.csv", project / "vectors.txt"]:
        any_date(draw, file)


def lose_snakemakes_folder(draw, project):
    shutil.rmtree(project / ".snakemake", ignore_errors=True)


EDITS = [swap_videos, add_stray_video, add_test_clip, correct_caption, thin_corpus]
EDITS += [change_shards, change_training, change_draw, redate_inputs, lose_snakemakes_folder]
LONG_FORM = [pytest.param(seed, 4, 2, marks=pytest.mark.slow) for seed in (1, 2, 3)]


def outcome(project):
    """A tiny model's scores are coarse, so its weights and the features that it saw are compared too."""
    project.run(TABLE)
    files = [project / TABLE, *sorted(project.path.glob("results/own/cpu/*/*/*/model/weights.safetensors"))]
    features = "SELECT video_id, time, vector FROM features ORDER BY ALL"
    return [file.read_bytes() for file in files], project.command("sql", "--csv", features).stdout


@pytest.mark.parametrize(("seed", "rounds", "edits"), [pytest.param(0, 1, 5, marks=pytest.mark.long), *LONG_FORM])
def test_after_any_edits_the_table_is_a_fresh_runs(new_folder, seed, rounds, edits):
    draw, project = random.Random(seed), new_folder("edited")
    project.add_tiny_inputs()
    demo.draw_videos(CLIPS, project / "videos")
    demo.write_annotations(CLIPS, project / "captions.csv")
    own = {"videos": "videos", "annotations": "captions.csv", "shards": 2}
    project.configure(datasets={"own": own}, methods=["smcg"])
    project.run(TABLE)
    for _ in range(rounds):
        for edit in (made := draw.sample(EDITS, edits)):
            edit(draw, project)
        fresh = new_folder("fresh")
        shutil.copytree(project.path, fresh.path, ignore=shutil.ignore_patterns("results", ".*"), dirs_exist_ok=True)
        expected = outcome(fresh)
        assert outcome(project) == expected, [edit.__name__ for edit in made]
        assert len(expected[0]) == 2 and "demo000" in expected[1]
