"""Run every stage but the backbones at the papers' full size, and print each one's time and memory.

    python -m benchmarks.rehearsal --data DATA [--share 0.1] [--scratch FOLDER]

DATA needs MSR-VTT's and ActivityNet's annotations. At full size the scratch folder needs 35 GB. Training stops after
200 steps, and decoding and parsing take a sample; `--share` scales those with the data.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
import pyarrow.compute as pc
import torch
from pydantic_core import to_jsonable_python

from benchmarks import full_size
from benchmarks.longest_batches import BATCHES, trained
from benchmarks.sample import CONFIG
from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets import activitynet, msrvtt
from mimicap.pipeline.features.packs import INDEX, VECTORS

STEPS, PARSED_CAPTIONS, DECODED_CLIPS = 200, 10_000, 100
MEMORY_LIMIT = 4e9
ROOT = Path(__file__).resolve().parents[1]
Files = dict[str, Any]
too_large: list[str] = []


def job(what: str, function: str, **arguments: Any) -> None:
    """Run a stage as its rule does, on one thread."""
    Path("arguments.json").write_text(json.dumps(to_jsonable_python(arguments)))
    measure(what, "mimicap.pipeline.job", function, "--log", "job.log")


def measure(what: str, *module_and_arguments: str) -> None:
    """Print a row of the table. A process's own memory leaves out the files that it maps."""
    began, peak, spent = time.perf_counter(), 0, sum(os.times()[2:4])
    # A job ends when its shell's parent does. With no shell of its own, it would end when the user logs out.
    command = ["sh", "-c", 'cat arguments.json | "$@"', "sh", sys.executable, "-P", "-m", *module_and_arguments]
    with Path("stderr").open("w") as stderr:
        process = psutil.Popen(command, stderr=stderr, env=os.environ | {"PYTHONPATH": str(ROOT)})
    while process.poll() is None:
        try:
            family = [each.memory_info() for each in (process, *process.children(recursive=True))]
        except psutil.NoSuchProcess:
            continue
        peak = max(peak, sum(memory.rss - memory.shared for memory in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"error: `{what}` ended with status {process.returncode}\n{Path('stderr').read_text()}")
    wall, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - spent
    print(f"| {what} | {wall:.1f} | {cpu:.1f} | {peak / 1e9:.2f} |", flush=True)
    if peak > MEMORY_LIMIT:
        too_large.append(what)


def prepare_text(share: float) -> None:
    for form, names in ("activitynet", activitynet.FILES), ("msrvtt", msrvtt.FILES):
        outputs = {"clips": "clips", "captions": "captions"}
        job(f"Annotations, {form}", "datasets.annotations.build", files=names, source={"form": form}, **outputs)
    full_size.write_corpus(Path("captions"), Path("corpus.txt"), share)
    limits = {"min_words": 8, "max_words": 30}
    job(
        "Filter the corpus",
        "datasets.exemplars.filter_corpus",
        sources=["corpus.txt"],
        corpus="corpus",
        filters="filters",
        **limits,
    )
    job(
        "Draw exemplars",
        "datasets.exemplars.draw",
        corpus="corpus",
        clips="clips",
        exemplars="exemplars",
        per_clip=20,
        seed=0,
    )
    captions = tables.CAPTIONS.read(Path("captions"))[: round(PARSED_CAPTIONS * share)]
    tables.CAPTIONS.write(Path("some captions"), captions)
    job(
        f"Parse {len(captions):,} captions",
        "text.parser.stages.of_captions",
        captions="some captions",
        clips="clips",
        parses="some parses",
        device="cpu",
    )
    full_size.lend_trees(Path("some parses"), Path("captions"), Path("parses"))
    job("Tag all captions", "text.tagging.tag", parses="parses", tokens="tokens")
    known = {word for text in captions["text"].to_pylist() for word in text.split()}
    Path("glove.txt").write_text("".join(f"{word}{f' {len(word) / 10}' * 300}\n" for word in sorted(known)))
    job("Select word vectors", "evaluation.vectors.select", source="glove.txt", texts=["captions"], vectors="vectors")


def prepare_packs(seconds: dict[str, float]) -> None:
    for store, rows in ("frames", 30), ("motion", None), ("local", 4):
        shards = full_size.write_features(store, seconds, Path(), CONFIG.datasets["msrvtt"].shards)
        size = sum(file.stat().st_size for file in shards["features"]) / 1e9
        job(
            f"Pack {store}, {size:.1f} GB of shards",
            "features.packs.build",
            clips="clips",
            pack=store,
            rows=rows,
            **shards,
        )
        for file in shards["features"]:
            file.unlink()


def choose_test_sample(clips: int) -> None:
    """A frames pack in which only some clips are test clips, and their exemplars, parsed."""
    index = tables.PACKED.read(Path("frames", INDEX)).to_pylist()
    tested = [row for row in index if row["split"] == "test"]
    for row in tested[clips:]:
        row["split"] = "unused"
    tables.PACKED.write(Path("some frames", INDEX), index, tables.PACKED.about(Path("frames", INDEX)))
    Path("some frames", VECTORS).hardlink_to(Path("frames", VECTORS))
    exemplars = tables.EXEMPLARS.read(Path("exemplars"))
    exemplars = exemplars.filter(pc.field("clip_id").isin([row["clip_id"] for row in tested[:clips]]))
    tables.EXEMPLARS.write(Path("some exemplars"), exemplars)
    job(
        f"Parse {len(exemplars):,} exemplars",
        "text.parser.stages.of_exemplars",
        exemplars="some exemplars",
        parses="trees",
        device="cpu",
    )


def run_method(name: str, steps: int, clips: int, training_inputs: Files, predicting_inputs: Files) -> None:
    method = CONFIG.method(name)
    run = {"network": method.network, "training": method.training.model_copy(update={"max_steps": steps}), "seed": 0}
    run |= {"viewing": {"backbones": {}, "frames": 30}, "model": name, "history": "history", "captions": "captions"}
    job(
        f"Train `{name}`, {steps} steps and one validation",
        "training.train.train",
        frames="frames",
        **run,
        **training_inputs,
    )
    measure(f"Train on its {BATCHES} longest batches", "benchmarks.longest_batches", name)
    about = {"method": name, "features": "generated", "seed": 0, "preset": "paper", "split": "test"}
    asked = {"frames": "some frames", "model": name, "about": about, "predictions": "predictions"}
    asked |= {"settings": method, "clips": "clips"}
    job(f"Predict for {clips} clips", "methods.predict.predict", **asked, **predicting_inputs)
    job("Parse those", "text.parser.stages.of_predictions", predictions="predictions", parses="said", device="cpu")
    job("Tag those", "text.tagging.tag", parses="said", tokens="said tokens")
    scored = {"predictions": "predictions", "captions": "captions", "clips": "clips", "vectors": "vectors"}
    scored |= {
        "exemplar_parses": predicting_inputs.get("parses"),
        "prediction_parses": "said",
        "prediction_tokens": "said tokens",
    }
    scored["vector_source"] = "glove.txt"
    job("Score those", "evaluation.stage.score_run", scores=f"{name} scores", **scored)


def loader_rate(method: str) -> float:
    """Shuffled examples a second over one pass, in this thread alone."""
    torch.set_num_threads(1)
    _, examples = trained(method)
    began = time.perf_counter()
    for rows in examples.order(CONFIG.method(method).training, seed=0, epoch=0):
        examples.batch(rows)
    return len(examples) / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("resources"))
    parser.add_argument("--share", type=float, default=1.0)
    parser.add_argument("--scratch", type=Path, help="where to make the temporary folder")
    options = parser.parse_args()
    data, share = options.data.resolve(), options.share
    steps, clips = round(STEPS * share), max(round(DECODED_CLIPS * share), 2)
    with tempfile.TemporaryDirectory(dir=options.scratch and options.scratch.resolve()) as scratch:
        os.chdir(scratch)
        seconds = full_size.copy_annotations(data, Path(), share)
        print("| Stage | Wall, s | CPU, s | Own memory, GB |\n|---|--:|--:|--:|")
        prepare_text(share)
        prepare_packs(seconds)
        choose_test_sample(clips)
        run_method(
            "smcg-all-rec", steps, clips, {"parses": "parses"}, {"exemplars": "some exemplars", "parses": "trees"}
        )
        cues = {"motion": "motion", "local": "local"}
        run_method("vct", steps, clips, cues | {"tokens": "tokens"}, cues)
        outputs = {"csv": "t.csv", "markdown": "t.md", "latex": "t.tex", "comparisons": "c.csv", "ranking": "r.csv"}
        scores = ["smcg-all-rec scores", "vct scores"]
        job(
            "Write the table",
            "report.table.write_tables",
            scores=scores,
            dataset="msrvtt",
            label="rehearsal",
            **outputs,
        )
        print(f"\nThe pack of local maps is {Path('local', VECTORS).stat().st_size / 1e9:.1f} GB.")
        print(f"The loader alone gives {loader_rate('smcg-all-rec'):,.0f} SMCG examples a second.")
    if too_large:
        sys.exit(f"error: over {MEMORY_LIMIT / 1e9:g} GB: {'; '.join(too_large)}")


if __name__ == "__main__":
    main()
