import pytest

import mimicap
from mimicap.pipeline.core import tables

pytestmark = pytest.mark.xdist_group("toy")


@pytest.mark.parametrize(("method", "beam"), [("smcg-all-rec", 3), ("vct", 5)])
def test_it_says_what_the_workflow_predicted(finished_toy, method, beam):
    run = finished_toy / f"results/toy/cpu/tiny/{method}/seed0"
    predicted = tables.PREDICTIONS.read(run / "test/predictions.parquet").to_pylist()
    own = [row for row in predicted if row["clip_id"] == predicted[-1]["clip_id"]]
    like = [row["exemplar"] for row in own if row["exemplar"]]
    found = mimicap.caption(
        finished_toy / f"my videos/{own[0]['clip_id']}.mp4", like, model=run, beam=beam, device="cpu"
    )
    assert [row["caption"] for row in found] == [row["caption"] for row in own]


def test_a_model_that_reads_no_exemplar_says_so(finished_toy):
    with pytest.raises(mimicap.MimicapError, match="reads no exemplar"):
        mimicap.caption(
            finished_toy / "my videos", "a dog", model=finished_toy / "results/toy/cpu/tiny/vct/seed0/model"
        )


@pytest.mark.long
def test_a_method_that_only_steers_shares_a_model_and_the_command_obeys_its_steering(toy, monkeypatch):
    steering = {"content_bonus": 0, "common_bonus": 50, "tag_bonus": 0, "place_bonus": 0}
    toy.configure(scaffold=toy.settings["smcg"], method_settings={"dull": {"family": "scaffold", "steering": steering}})
    runs = [f"results/toy/cpu/tiny/{method}/seed0" for method in ("scaffold-no-repeats", "dull")]
    output = toy.run(*(f"{run}/test/predictions.parquet" for run in runs), "--printshellcmds")
    assert output.count("rule train:") == 1

    said = []
    for run in runs:
        predicted = tables.PREDICTIONS.read(toy / f"{run}/test/predictions.parquet").to_pylist()[0]
        video = toy / f"my videos/{predicted['clip_id']}.mp4"
        said += [row["caption"] for row in mimicap.caption(video, predicted["exemplar"], model=toy / run, beam=3)]
        assert said[-1] == predicted["caption"]
    assert said[0] != said[1]

    monkeypatch.chdir(toy.path)  # where mimicap.yaml is, an edit counts with no new run
    toy.configure(method_settings={"dull": {"family": "scaffold", "steering": {"repeat_penalty": 3}}})
    assert mimicap.caption(video, predicted["exemplar"], model=runs[1], beam=3)[0]["caption"] == said[0]
