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
