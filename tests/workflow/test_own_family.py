"""A new family is one module and its YAML."""

import re
from pathlib import Path

import pytest

import mimicap
from mimicap.pipeline.core import tables

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
MANUAL = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
READS_EVERYTHING = """
from mimicap.pipeline.methods.family import Family, Needs

class Method(Family):
    source: str

    def needs(self, features):
        return Needs(videos=True, hub_models=["a model"], methods=[self.source])

    def predict(self, run):
        word = (run.hub_models["a model"] / "word.txt").read_text()
        for item, other in zip(run.items, run.methods[self.source]):
            yield item | {"caption": f"{other['caption']} {word} {item['video'].stem}"}
"""


@pytest.fixture
def project(toy):
    """With the manual's own example."""
    (toy / "constant.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    (toy / "theirs.yaml").write_text(re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1])
    (toy / "sentence.txt").write_text("A puppy is chasing a ball.")
    toy.arguments = "--configfile", "theirs.yaml"
    return toy


def test_it_gets_a_row_that_mimicap_score_agrees_with(project):
    """The caption has capitals, a full stop, and a word that the dataset's captions lack."""
    (project / "sentences.txt").write_text("a kitten is watching a bird\n")
    with (project / "vectors.txt").open("a") as vectors:
        vectors.write("\npuppy 1 2 3 4 5 6 7 9\n")
    project.configure(exemplars={"corpus": "sentences.txt", "per_clip": 1, "min_words": 1})
    project.run("results/tables/toy.csv", *project.arguments, PYTHONPATH=str(project.path))
    row = project.table("toy")["always"]
    said = tables.PREDICTIONS.read(project / "results/toy/cpu/none/always/seed0/test/predictions.parquet").to_pylist()
    references = project / "results/toy/captions.parquet"
    scores = mimicap.score(said, references, metrics="ted,cos,cider", vectors=project / "vectors.txt")
    assert (row["features"], row["clips"], scores["ted"]) == ("none", "5", 0)
    for name in "ted", "cos", "cider":
        assert float(row[name]) == pytest.approx(scores[name], abs=1e-4)

    (project / "sentence.txt").write_text("A dog.")
    assert project.plan(*project.arguments, PYTHONPATH=str(project.path))["predict"] == 1


def test_it_may_read_videos_a_model_and_another_methods_captions(project):
    (project / "greedy.py").write_text(READS_EVERYTHING)
    (project / "a model").mkdir()
    (project / "a model/word.txt").write_text("in")
    project.configure(method_settings={"greedy": {"family": "greedy", "source": "always"}})
    target = "results/toy/cpu/none/greedy/seed0/val/predictions.parquet"
    project.run(target, *project.arguments, PYTHONPATH=str(project.path))
    rows = tables.PREDICTIONS.read(project / target).to_pylist()
    assert [row["caption"] for row in rows] == [f"A puppy is chasing a ball. in {row['clip_id']}" for row in rows] != []

    project.configure(method_settings={"greedy": {"family": "greedy", "source": "greedy"}})
    assert "in a circle" in project.refusal(target, PYTHONPATH=str(project.path))
