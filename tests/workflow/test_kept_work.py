"""Work is known by its content: none is lost, none goes stale, and none is done twice."""

import os
import shutil

import numpy as np
import pytest

pytestmark = pytest.mark.xdist_group("toy")
TABLE = "results/tables/toy.csv"
MODEL = "results/toy/cpu/tiny/smcg-all-rec/seed0/model"
PACK = "results/toy/packs/tiny"
LONG_AGO = (1e9, 1e9)


def stored(project):
    folders = [project / "results/toy" / name for name in ("features", "status", "packs", "cpu")]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def log_of(project, name):
    return (project / "results/logs/toy" / name).read_text()


def count(project, query):
    return int(project.command("sql", "--csv", query).stdout.split()[-1])


def edit(file, old, new, date=None):
    text = file.read_bytes().decode()
    assert old in text
    file.write_bytes(text.replace(old, new, 1).encode())
    os.utime(file, date)


def change_dataset(project, **keys):
    project.configure(datasets={"toy": project.settings["datasets"]["toy"] | keys})


@pytest.mark.parametrize(("left", "said"), [(0, "it holds no videos"), (9, "that have features are gone")])
def test_a_drive_that_is_not_all_there_stops_the_plan(toy, left, said):
    before = stored(toy)
    for video in sorted((toy / "my videos").iterdir())[left:]:
        video.unlink()
    edit(toy / "captions.csv", "a ball", "a bell")
    error = toy.refusal(MODEL, "--keep-going")
    assert "my videos" in error and said in error and "mount" in error
    assert stored(toy) == before


@pytest.mark.long
def test_imported_features_that_are_not_all_there_stop_the_plan(toy):
    (toy / "arrays").mkdir()
    for video in (toy / "my videos").iterdir():
        np.save(toy / "arrays" / f"{video.stem}.npy", np.ones((3, 4)))
    toy.configure(backbones=toy.settings["backbones"] | {"theirs": {"kind": "imported", "path": "arrays"}})
    shards = [f"results/toy/features/theirs/00{number}.parquet" for number in range(2)]
    toy.run(*shards)
    before, arrays = stored(toy), sorted((toy / "arrays").iterdir())
    for some, said in (arrays[:9], "are gone"), (arrays[9:], "it holds no features"):
        for array in some:
            array.unlink()
        assert said in toy.refusal(*shards, "--keep-going")
    assert stored(toy) == before


def test_inputs_of_the_same_size_and_an_older_date_are_noticed(toy):
    edit(toy / "captions.csv", "a ball", "a bell", LONG_AGO)
    edit(toy / "sentences.txt", "a ", "1 ", LONG_AGO)
    assert {"annotations", "filter_corpus", "table"} <= toy.plan().keys()


def test_word_vectors_of_an_older_date_are_noticed(toy):
    edit(toy / "vectors.txt", "0.", "1.", LONG_AGO)
    assert toy.plan() == {"select_vectors": 1, "score": 2, "table": 1}


def test_touched_and_copied_inputs_rerun_nothing(toy):
    shutil.copytree(toy / "my videos", toy / "copies", copy_function=shutil.copyfile)
    change_dataset(toy, videos="copies")
    for name in "captions.csv", "sentences.txt", "vectors.txt":
        (toy / name).touch()
    assert toy.plan() == {}


def test_a_video_changed_in_place_to_the_same_size_is_noticed(toy):
    video = toy / "my videos/demo000.mp4"
    video.write_bytes(video.read_bytes()[::-1])
    os.utime(video, LONG_AGO)
    assert toy.plan()["extract"] == 1


@pytest.mark.long
def test_without_snakemakes_folder_only_what_changed_reruns(toy):
    shutil.rmtree(toy / ".snakemake")
    assert toy.plan("--config", "vct={training: {learning_rate: 0.01}}")["train"] == 1
    assert toy.plan("--config", "methods=vct") == {"table": 1}


@pytest.mark.long
def test_a_backbones_weights_are_known_by_their_content(toy):
    script = "import timm, safetensors.torch as s; s.save_file(timm.create_model('test_resnet').state_dict(), '{}')"
    toy.python(";".join(map(script.format, ["own.safetensors", "other.safetensors"])))
    own = {"name": "test_resnet", "weights": "own.safetensors", "size": 32}
    toy.configure(backbones=toy.settings["backbones"] | {"own": own})
    toy.run(shard := "results/toy/features/own/000.parquet")
    before = (toy / shard).read_bytes()
    shutil.rmtree(toy / ".snakemake")  # it has a checksum of so small a file, and would have none of real weights
    (toy / "own.safetensors").touch()
    assert toy.planned(shard) == {}
    os.utime((toy / "other.safetensors").replace(toy / "own.safetensors"), LONG_AGO)
    toy.run(shard)
    assert (toy / shard).read_bytes() != before


@pytest.mark.long
def test_a_parser_overwritten_in_place_is_noticed(toy, request):
    shutil.copytree(request.config.rootpath / "resources/bundled/general", toy / "my parser")
    toy.configure(parser="my parser")
    toy.run(parses := "results/toy/parses/custom/exemplars.parquet")
    assert toy.planned(parses) == {}
    weights = max((toy / "my parser").iterdir(), key=lambda file: file.stat().st_size)
    weights.write_bytes(weights.read_bytes()[:-4] + b"new!")
    os.utime(weights, LONG_AGO)
    assert toy.planned(parses) == {"parse_exemplars": 1}


@pytest.mark.long
def test_sql_counts_each_vector_once_after_shards_change_or_one_is_deleted(toy):
    query = "SELECT count(*) FROM features WHERE backbone = 'tiny'"
    vectors, pack = count(toy, query), (toy / PACK / "vectors.f16").stat().st_size
    change_dataset(toy, shards=1)
    toy.run(PACK)
    assert count(toy, query) == vectors > 0
    assert "19 of 20 videos are done" in log_of(toy, "extract/tiny/000.log")  # all but the broken one

    shard = toy / "results/toy/features/tiny/000.parquet"
    shard.write_bytes(shard.read_bytes()[:100])
    assert "Delete it" in toy.command("sql", query).stderr
    shard.unlink()
    toy.run(PACK)
    assert (count(toy, query), (toy / PACK / "vectors.f16").stat().st_size) == (vectors, pack)


@pytest.mark.long
def test_test_clips_and_stray_videos_train_nothing_again_unless_it_is_forced(toy):
    weights = (toy / MODEL / "weights.safetensors").read_bytes()
    for name in "stray", "new":
        shutil.copy(toy / "my videos/demo000.mp4", toy / f"my videos/{name}.mp4")
    edit(toy / "captions.csv", "broken,a ball,test", "broken,a bell,test\r\nnew,a zebra,test")
    toy.run(MODEL)
    assert "not trained again" in log_of(toy, "cpu/tiny/smcg-all-rec/seed0/train.log")
    assert (toy / MODEL / "weights.safetensors").read_bytes() == weights
    toy.run(MODEL, "--forcerun", "train")
    assert "epoch 2 of 2" in log_of(toy, "cpu/tiny/smcg-all-rec/seed0/train.log")
    assert (toy / MODEL / "weights.safetensors").read_bytes() == weights


@pytest.mark.long
def test_a_second_dataset_on_the_same_videos_extracts_nothing(toy):
    shutil.copytree(toy / "my videos", toy / "more", ignore=shutil.ignore_patterns("broken*"))
    (toy / "more/demo000.mp4").rename(toy / "more/renamed.mp4")
    toy.configure(datasets=toy.settings["datasets"] | {"more": {"videos": "more", "shards": 1}})
    toy.run("results/more/features/tiny/000.parquet")
    assert "all 19 videos have kept features" in (toy / "results/logs/more/extract/tiny/000.log").read_text()
    rows = "SELECT time, vector FROM features WHERE backbone = 'tiny' AND video_id = '{}'"
    theirs, ours = (toy.command("sql", "--csv", rows.format(name)).stdout for name in ("demo000", "renamed"))
    assert theirs == ours and ours.count("\n") > 1


def test_unused_work_is_shown_and_freed_and_results_stay(toy):
    shutil.rmtree(toy / MODEL)
    before = stored(toy)
    assert "trained models: 1 in use, 1 unused" in toy.command("kept").stdout
    assert "feature shards: 4 in use, 0 freed" in toy.command("kept", "--free").stdout
    assert len(list(toy.path.glob("results/.kept/models/*/weights.safetensors"))) == 1
    assert stored(toy) == before


@pytest.mark.parametrize(
    ("name", "mode", "text", "said"),
    [
        ("captions.csv", "a", "absent,a ball,train\n", "have no video"),
        ("captions.csv", "w", "one,two\n1,2\n", "captions.csv"),
        ("sentences.txt", "w", "too short\n", "sentences"),
    ],
)
def test_cheap_checks_come_before_any_extraction(toy, name, mode, text, said):
    shutil.rmtree(toy / "results")
    with (toy / name).open(mode) as stream:
        stream.write(text)
    assert said in toy.refusal(TABLE, "--keep-going")
    assert not (toy / "results/logs/toy/extract").exists()
