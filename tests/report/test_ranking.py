import csv

from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.report.ranking import ranking_csv
from mimicap.pipeline.report.results import gather


def test_the_top_ranked_are_set_against_all_of_a_clips_exemplars(tmp_path, scores):
    rows = [
        {"clip_id": f"c{clip}", "suitability": -rank, "cider": clip + 9 - rank}
        for rank in (4, 0, 9, 1, 7, 2, 3, 8, 5, 6)
        for clip in range(3)
    ]
    SCORES.write(tmp_path / "ranked", rows, SCORES.about(scores("ranked")))
    results = gather([tmp_path / "ranked", scores("caption", cider=3)], ["d", "d"])
    found = csv.DictReader(ranking_csv(results).splitlines())
    assert [
        [row["method"], *(float(row[key]) for key in ("top", "of_top", "of_all", "low", "high"))] for row in found
    ] == [
        ["ranked", 1, 10, 5.5, 4.5, 4.5],
        ["ranked", 5, 8, 5.5, 2.5, 2.5],
    ]
