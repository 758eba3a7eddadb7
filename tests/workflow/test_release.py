"""What users made and wrote with a release keeps working. The release's own code makes the project."""

import ast
import importlib
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

import mimicap
from mimicap.pipeline.datasets import demo
from mimicap.pipeline.datasets.settings import Demo
from mimicap.pipeline.features.packs import Pack
from mimicap.pipeline.report.views import create_views
from mimicap.pipeline.training.checkpoint import load_checkpoint

pytestmark = [pytest.mark.xdist_group("release"), pytest.mark.long]
RELEASE = "952ed19"
ROOT = Path(__file__).parents[2]
TABLE = "results/tables/old.csv"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone that has commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="module")
def old(release, new_folder):
    project, clips = new_folder("old project"), Demo(train=8, val=2, test=3, captions=4)
    project.add_tiny_inputs()
    demo.draw_videos(clips, project / "videos")
    demo.write_annotations(clips, project / "captions.csv")
    project.configure(
        datasets={"old": {"videos": "videos", "annotations": "captions.csv", "shards": 1}},
        methods=["exemplar", "smcg-all-rec", "vct"],
    )
    assert str(release) in project.python("import mimicap; print(mimicap.__file__)", PYTHONPATH=str(release))
    project.run(TABLE, PYTHONPATH=str(release))
    return project


def costly_files(project):
    patterns = "features/*/*.parquet", "packs/*/*", "cpu/*/*/*/model/*"
    return {file: file.stat().st_mtime_ns for pattern in patterns for file in (project / "results/old").glob(pattern)}


def test_an_upgrade_gives_the_same_table_and_neither_extracts_nor_trains(old, tmp_path):
    folder = old.copy(tmp_path / "upgraded")
    before, files = old.table("old"), costly_files(folder)
    assert len(files) >= 10
    folder.run(TABLE, "--forcerun", "predict")
    assert costly_files(folder) == files
    after = folder.table("old")
    assert {method: {key: after[method][key] for key in row} for method, row in before.items()} == before


@pytest.mark.parametrize("records", [True, False], ids=["with .snakemake", "without"])
def test_its_work_is_adopted_even_if_the_first_run_has_changes(old, tmp_path, records):
    folder = old.copy(tmp_path / "upgraded")
    if not records:
        shutil.rmtree(folder / ".snakemake")
    shutil.copy(folder / "videos/demo000.mp4", folder / "videos/new.mp4")
    with (folder / "captions.csv").open("a") as captions:
        captions.write("new,a red ball,test\n")
    models = [f"results/old/cpu/tiny/{method}/seed0/model" for method in ("smcg-all-rec", "vct")]
    first = folder.run(*models[: 1 if records else 2])
    for video in (folder / "videos").iterdir():
        video.touch()
    second = folder.run(*models)
    assert (first + second).count("--forcerun extract") == 1
    assert "all 14 videos have kept features" in (folder / "results/logs/old/extract/tiny/000.log").read_text()
    for model in models:
        log = folder / model.replace("results/", "results/logs/").replace("/model", "/train.log")
        assert "not trained again" in log.read_text()
        weights = f"{model}/weights.safetensors"
        assert (folder / weights).read_bytes() == (old / weights).read_bytes()


def test_its_packs_and_models_open(old):
    assert [len(Pack(pack).clips) for pack in (old / "results/old/packs").iterdir()] == [13, 13]
    models = list((old / "results/old/cpu").glob("*/*/*/model"))
    assert len(models) == 2
    for model in models:
        # To the letter, since an unfinished training is resumed only if this text is the same.
        assert load_checkpoint(model)[0].model_dump_json(indent=1) == (model / "model.json").read_text()
        assert mimicap.caption(old / "videos/demo000.mp4", model=model, forms=0)[0]["caption"]


def test_its_catalogues_views_keep_their_columns_and_rows(old, monkeypatch):
    monkeypatch.chdir(old.path)
    with duckdb.connect("results/catalogue.duckdb", read_only=True) as theirs, duckdb.connect() as ours:
        create_views(ours)
        for (view,) in theirs.sql("SHOW TABLES").fetchall():
            columns = ", ".join(f'"{name}"' for name in theirs.table(view).columns)
            query = f"SELECT {columns} FROM {view} ORDER BY ALL"
            assert ours.sql(query).fetchall() == theirs.sql(query).fetchall() != []


def test_its_rules_and_flags_are_still_there(release, folder):
    rules = re.findall(r"^rule (\w+):", "".join(map(Path.read_text, release.glob("workflow/rules/*"))), re.MULTILINE)
    assert set(rules) <= set(folder.run("--list-rules").split())
    script = (
        "import typer; from mimicap.pipeline.cli.main import app; commands = typer.main.get_command(app).commands\n"
        "print(*(f'{name}/{flag}' for name, each in commands.items() for p in each.params for flag in p.opts))"
    )
    theirs, ours = (set(folder.python(script, PYTHONPATH=str(root)).split()) for root in (release, ROOT))
    assert "caption/--like" in theirs and theirs <= ours


def test_its_public_names_are_still_there(release):
    assert {"MimicapError", "__version__", "caption", "score"} <= set(mimicap.__all__)
    for file in release.glob("model/**/[!_]*.py"):
        module = importlib.import_module("mimicap." + ".".join(file.relative_to(release).with_suffix("").parts))
        nodes = ast.parse(file.read_text()).body
        names = [node.name for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef)]
        targets = [target for node in nodes if isinstance(node, ast.Assign) for target in node.targets]
        names += [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
        assert [name for name in names if not name.startswith("_") and not hasattr(module, name)] == []
