"""METEOR 1.5 (Denkowski and Lavie 2014). Its own jar aligns the words; we pool its statistics."""

import importlib.util
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.metrics.metric import Metric, Sample
from mimicap.pipeline.metrics.ngrams import Corpus

# The jar's parameters for English, and its weights for exact, stem, synonym and paraphrase matches.
ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
MATCH_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])
# A reply is pairs of (candidate, reference) counts, but for the chunks. Each kind of match has two pairs.
LENGTHS, FUNCTION_WORDS, MATCHES, CHUNKS, MATCHED = slice(0, 2), slice(2, 4), slice(4, 20), 20, slice(21, 23)
REPLY_LENGTH = 23
# Seconds without a reply after which Java counts as hung.
PATIENCE = 300.0
JAR, PARAPHRASES = "meteor-1.5.jar", Path("data/paraphrase-en.gz")


def meteor_problem() -> str | None:
    """Why METEOR cannot be computed on this machine, or None if it can."""
    if not _jar_folder():
        return "METEOR's jar is missing. Run `pip install pycocoevalcap`, which holds it."
    if not shutil.which("java"):
        return "METEOR needs Java, and `java` is not on the PATH. Install a Java runtime, such as OpenJDK."
    return None


def meteor_statistics(corpus: Corpus, patience: float = PATIENCE) -> np.ndarray:
    """A row an item, against its best reference. A clip's repeated candidate is aligned once."""
    items = list(zip(corpus.clip_of.tolist(), corpus.candidates, strict=True))
    row = {item: number for number, item in enumerate(dict.fromkeys(items))}
    requests = (_request([*corpus.references[clip], candidate]) for clip, candidate in row)
    sentences = chain(corpus.candidates, *corpus.references)
    with tempfile.TemporaryDirectory() as scratch:
        from mimicap.pipeline.metrics.paraphrases import write_usable  # `--help` should not wait for Arrow

        paraphrases = Path(scratch, PARAPHRASES.name).absolute()
        write_usable(Path(_jar_folder() or "", PARAPHRASES), sentences, paraphrases)
        statistics = _ask_jar(requests, len(row), paraphrases, patience)
    # The jar counts no chunk, and so no penalty, for a sentence that matches whole and in order.
    whole = (statistics[:, MATCHED] == statistics[:, LENGTHS]).all(axis=1) & (statistics[:, CHUNKS] == 1)
    statistics[whole, CHUNKS] = 0
    return statistics[[row[item] for item in items]]


def meteor(statistics: np.ndarray) -> np.ndarray:
    """METEOR from statistics along the last axis: one item's, or their sum over a corpus."""
    function = statistics[..., FUNCTION_WORDS]
    length = DELTA * (statistics[..., LENGTHS] - function) + (1 - DELTA) * function
    matches = statistics[..., MATCHES].reshape(*statistics.shape[:-1], 4, 2, 2)
    matched = np.einsum("...kcs,k,c->...s", matches, MATCH_WEIGHTS, np.array([DELTA, 1 - DELTA]))
    with np.errstate(divide="ignore", invalid="ignore"):
        precision, recall = np.moveaxis(matched / length, -1, 0)
        mean = 1 / ((1 - ALPHA) / precision + ALPHA / recall)
        fragmentation = statistics[..., CHUNKS] / statistics[..., MATCHED].mean(axis=-1)
    return np.nan_to_num(100 * mean * (1 - GAMMA * fragmentation**BETA))


def _jar_folder() -> Path | None:
    package = importlib.util.find_spec("pycocoevalcap")
    folders = [Path(folder, "meteor") for folder in (package and package.submodule_search_locations) or []]
    return next((folder for folder in folders if (folder / JAR).is_file()), None)


def _request(sentences: Sequence[str]) -> str:
    """One line of the jar's protocol, in which `|||` and line ends are separators."""
    cleaned = (" ".join(sentence.replace("|||", "").splitlines()) for sentence in sentences)
    return " ||| ".join(["SCORE", *cleaned]) + " \n"


def _ask_jar(requests: Iterable[str], count: int, paraphrases: Path, patience: float) -> np.ndarray:
    # It runs in the jar's folder and is told where its table is, since it cannot find that from a path with a space.
    command = ["java", "-Xmx2G", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8"]
    command += ["-Duser.language=en", "-Duser.country=US", "-jar", JAR]
    command += ["-", "-", "-stdio", "-l", "en", "-norm", "-a", str(paraphrases)]
    ours, theirs = socket.socketpair()  # unlike a pipe, a socket can time out
    ours.settimeout(patience)
    with tempfile.TemporaryFile() as questions, theirs:
        questions.writelines(request.encode(errors="replace") for request in requests)
        questions.seek(0)
        try:
            java = subprocess.Popen(
                command, cwd=_jar_folder(), stdin=questions, stdout=theirs.fileno(), stderr=subprocess.STDOUT
            )
        except OSError as error:
            raise MimicapError(f"METEOR failed: `java` cannot be started ({error}). Reinstall Java.") from error
    rows, said = [], ""
    with java, ours, ours.makefile(errors="replace") as lines:
        try:
            for line in progress(lines, "METEOR", count):
                if line[0].isdigit():
                    rows.append(line.split())
                else:
                    said += line
            fate = f"ended with status {java.wait()}"
        except TimeoutError:
            fate = f"was silent for {patience:g} s"
        finally:
            java.kill()
    if len(rows) != count or any(len(row) != REPLY_LENGTH for row in rows):
        raise MimicapError(
            f"METEOR failed: Java {fate} after {len(rows):,} of {count:,} replies. Check that Java "
            f"works and that 2 GB of memory is free. Java said: {' '.join(said.split())[:1000] or 'nothing.'}"
        )
    return np.array(rows, float)


def _measure(sample: Sample) -> np.ndarray | None:
    """A missing or broken Java costs this column alone."""
    try:
        if problem := meteor_problem():
            raise MimicapError(problem)
        statistics = meteor_statistics(sample.tokenised)
    except MimicapError as error:
        sample.notes.append(f"`meteor` is empty. {error}")
        return None
    sample.signature["meteor"] = "1.5"
    return statistics


METEOR = Metric(
    "meteor",
    "METEOR",
    "Words shared with a reference, counting stems and synonyms.",
    _measure,
    statistics="meteor_statistics",
    pool=meteor,
)
