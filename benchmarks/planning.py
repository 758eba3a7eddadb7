"""How a dry run's time grows with the number of videos."""

import subprocess
import sys
from pathlib import Path

from benchmarks.rows import Row, timed

FEW, MANY = 200, 20_000
CONFIG = (
    "preset: cpu\ndatasets: {mine: {videos: videos, annotations: captions.csv}}\nexemplars: {corpus: captions.csv}\n"
)


def dry_run(scratch: Path) -> Row:
    (few_jobs, few_seconds), (many_jobs, many_seconds) = (
        _plan(scratch / f"plan{count}", count) for count in (FEW, MANY)
    )
    work = f"A dry run with {MANY:,} videos"
    return Row(
        work, f"one with {FEW}", few_seconds, many_seconds, few_jobs == many_jobs, f"{few_jobs} and {many_jobs} jobs"
    )


def _plan(folder: Path, videos: int) -> tuple[int, float]:
    """The jobs planned, and the best time of three."""
    (folder / "videos").mkdir(parents=True)
    for number in range(videos):
        (folder / "videos" / f"{number}.mp4").touch()
    (folder / "captions.csv").write_text("video,caption\n" + "".join(f"{n},a caption\n" for n in range(videos)))
    (folder / "mimicap.yaml").write_text(CONFIG)
    command = [sys.executable, "-m", "mimicap", "run", "--dry-run", "results/tables/mine.csv"]
    runs = [timed(lambda: subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT)) for _ in range(3)]
    return runs[0][0].count(b"\nrule "), min(seconds for _, seconds in runs)
