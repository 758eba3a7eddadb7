"""`vlm` and `recast` as rows, with a server on loopback as the model."""

import pytest

import mimicap
from mimicap.pipeline.core import tables

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
EXEMPLARS = {
    "there is a heron standing in the river": "there is a man slicing a tomato",
    "a fence is being painted by a volunteer": "a tomato is being sliced by a man",
}


@pytest.fixture
def project(toy):
    (toy / "sentences.txt").write_text("\n".join(EXEMPLARS))
    toy.configure(exemplars={"corpus": "sentences.txt", "per_clip": 2}, parser="general")
    return toy


def said(project, method):
    path = project / f"results/toy/cpu/none/{method}/seed0/test/predictions.parquet"
    return {(row["exemplar"], row["caption"]) for row in tables.PREDICTIONS.read(path).to_pylist()}


def test_a_served_models_draft_is_recast_and_is_paid_for_once(project, chat_server, monkeypatch):
    chat_server.reply = lambda prompt: "An Asian man is slicing a tomato."
    project.configure(vlm={"model": "strong", "endpoint": chat_server.url, "facts": False}, methods=["vlm", "recast"])
    project.run("results/tables/toy.csv")
    assert said(project, "vlm") == {(exemplar, "An Asian man is slicing a tomato") for exemplar in EXEMPLARS}
    assert said(project, "recast") == set(EXEMPLARS.items())
    plain, recast = project.table("toy").values()
    assert float(recast["ted"]) < float(plain["ted"]) / 2 and recast["clips"] == "4"  # the fifth file is no video
    assert "broken" in project.command("sql", "FROM drafts WHERE status = 'failed'").stdout

    paid = len(chat_server.requests)
    project.run("results/toy/drafts/vlm/test/000.parquet", "--forcerun", "draft")
    assert len(chat_server.requests) == paid > 0

    monkeypatch.chdir(project.path)  # the command reads the same section of mimicap.yaml
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "cache"))
    [row] = mimicap.caption("my videos/demo000.mp4", "There is a heron standing in the river!", never="tomatoes")
    assert (row["sentence"], row["draft"]) == ("There is a man slicing something!", "A man is slicing something.")


def test_drafts_may_come_from_a_file(project):
    (project / "drafts.csv").write_text("video,caption\ndemo016.mp4,A man slices a tomato.\n")
    project.configure(method_settings={"theirs": {"family": "recast", "path": "drafts.csv"}})
    project.run("results/toy/cpu/none/theirs/seed0/test/predictions.parquet")
    assert said(project, "theirs") == set(EXEMPLARS.items())


def test_the_prompted_baseline_is_shown_each_exemplar_of_a_sample_of_clips(project, chat_server):
    chat_server.reply = lambda prompt: "A heron" if "heron" in prompt else "A fence"
    project.configure(vlm={"model": "strong", "endpoint": chat_server.url, "clips": 2})
    project.run("results/toy/cpu/none/vlm-prompted/seed0/test/predictions.parquet")
    assert said(project, "vlm-prompted") == set(zip(EXEMPLARS, ["A heron", "A fence"], strict=True))
    assert len(chat_server.requests) <= 2 * 2
