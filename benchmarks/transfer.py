"""Does the bundled model look at videos from another dataset? Its plain captions of MSVD's test clips, against the
same captions shuffled among those clips.

    python -m benchmarks.transfer --data DATA
"""

import argparse
from pathlib import Path

import numpy as np

import mimicap
from mimicap.pipeline.datasets import msvd
from mimicap.pipeline.datasets.rows import Repairs
from mimicap.pipeline.metrics.cider import corpus_cider
from mimicap.pipeline.metrics.tokeniser import tokenise
from mimicap.pipeline.video.scan import scan

SHUFFLES = 999


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("resources"))
    folder = parser.parse_args().data / "msvd"
    references: dict[str, list[str]] = {}
    for row in msvd.rows(msvd.files_in(folder), Repairs()):
        if row.split == "test":
            references.setdefault(row.video_id, []).append(row.caption)
    videos = [video for video in scan(folder / "videos") if video.video_id in references]
    said = [row["caption"] for row in mimicap.caption([video.path for video in videos], model="small", forms=0)]
    captions = {video.video_id: caption for video, caption in zip(videos, said, strict=True)}
    for clip, caption in captions.items():
        print(f"{clip:<22} {caption:<45} {references[clip][0]}")

    ours = mimicap.score(captions, references, metrics="cider")
    wanted, chance = [list(map(tokenise, references[clip])) for clip in captions], np.random.default_rng(0)
    shuffled = [
        corpus_cider(list(map(tokenise, said)), chance.permutation(len(said)).tolist(), wanted) for _ in range(SHUFFLES)
    ]
    p = (1 + sum(score >= ours["cider"] for score in shuffled)) / (1 + SHUFFLES)
    print(f"\nCIDEr on {len(said)} clips: {ours['cider']:.1f} [{ours['cider_low']:.1f}, {ours['cider_high']:.1f}]")
    print(f"Shuffled {SHUFFLES} times: mean {np.mean(shuffled):.1f}, best {max(shuffled):.1f}, p = {p:.3f}")


if __name__ == "__main__":
    main()
