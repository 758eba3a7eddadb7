import re
import shutil

import pytest

pytestmark = pytest.mark.xdist_group("toy")


def examine(folder, *arguments):
    result = folder.command("doctor", *arguments)
    assert "Traceback" not in result.stderr, result.stderr
    lines = re.findall(r"^(\w+) {2,}(\S+) +(.*(?:\n +.*)*)", result.stdout, re.MULTILINE)
    return result.returncode, {subject: (status, " ".join(detail.split())) for status, subject, detail in lines}


def test_a_project_that_runs_is_ready_and_is_left_as_it_was(toy):
    before = sorted(toy.path.rglob("*"))
    code, found = examine(toy, "toy")
    assert (code, found["videos"]) == (0, ("ok", "my videos: train 12 of 12, val 3 of 3, test 5 of 5"))
    assert sorted(toy.path.rglob("*")) == before


def test_it_names_all_that_is_missing_at_once(toy):
    shutil.move(next((toy / "my videos").glob("demo*")), toy.path)
    (toy / "sentences.txt").unlink()
    code, found = examine(toy, "toy")
    assert code == 1
    assert [subject for subject, (status, _) in found.items() if status == "MISSING"] == ["videos", "exemplars"]
    assert examine(toy, "toy", "--config", "allow_missing=true", "methods=vct")[1]["videos"][0] == "warning"


def test_in_an_empty_folder_it_says_where_to_get_things(folder):
    code, found = examine(folder, "msvd")
    assert code == 1 and "https://www.cs.utexas.edu" in found["annotations"][1]
    assert found["c3d"][0] == "download" and "https://download.openmmlab.com" in found["c3d"][1]
    assert examine(folder)[0] == 0  # the demo


def test_a_folder_with_no_captions_needs_another_datasets_models(toy):
    toy.configure(datasets=toy.settings["datasets"] | {"bare": {"videos": "my videos"}})
    code, found = examine(toy, "bare")
    assert code == 1 and "`trained_on`" in found["vct"][1]
    assert examine(toy, "bare", "--config", "datasets={bare: {trained_on: toy}}")[0] == 0
