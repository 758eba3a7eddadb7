"""Lay out our results for reading, each above the papers' row for the same method."""

from collections import defaultdict
from collections.abc import Sequence

from mimicap.pipeline.evaluation.estimates import Estimate
from mimicap.pipeline.metrics.catalogue import METRICS, SHOWN
from mimicap.pipeline.report.formats import Sheet
from mimicap.pipeline.report.papers import DATASETS, PRESET, PaperRow, nearest_row
from mimicap.pipeline.report.results import Result

Pair = tuple[Result, PaperRow | None]


def dataset_sheet(label: str, results: Sequence[Result], imported: Sequence[str] = ()) -> Sheet:
    """One dataset's rows, with every score that any of them has."""
    pairs = [(ours, nearest_row(ours.dataset, ours.method, ours.features)) for ours in results]
    metrics = [name for name in SHOWN if any(name in ours.estimates for ours in results)]
    return lay_out(label, pairs, metrics, imported)


def lay_out(title: str, pairs: Sequence[Pair], metrics: Sequence[str], imported: Sequence[str] = ()) -> Sheet:
    """Show `metrics`. A paper's row that several of ours share is shown once, under the last of them."""
    header = ["Method", "Features", "Source"]
    header += [METRICS[name].heading + " ↓" * METRICS[name].lower_is_better for name in metrics]
    several = len({ours.dataset for ours, _ in pairs}) > 1
    rows = []
    for place, (ours, theirs) in enumerate(pairs, 1):
        dataset = [DATASETS[ours.dataset].label] if several else []
        scores = [_cell(ours.estimates.get(name), METRICS[name].decimals) for name in metrics]
        coverage = f"{ours.clips:,} of {ours.split_clips:,}"
        source = "imported" if ours.method in imported else "ours"
        rows.append([*dataset, ours.method, ours.features, source, *scores, coverage, str(ours.seeds)])
        if theirs and all(theirs != later for _, later in pairs[place:]):
            figures = [theirs.figures.get(name, "") for name in metrics]
            rows.append([*dataset, theirs.label, theirs.features, theirs.citation, *figures, "", ""])
    header = ["Dataset"] * several + [*header, "Clips", "Seeds"]
    return Sheet(title, header, header.index("Source") + 1, rows, _notes(pairs, metrics))


def _cell(estimate: Estimate | None, decimals: int) -> str:
    if estimate is None:
        return ""
    value, low, high, spread = (None if part is None else f"{part:z.{decimals}f}" for part in estimate)
    return f"{value}" + (f" ± {spread}" if spread else "") + (f" [{low}, {high}]" if low else "")


def _notes(pairs: Sequence[Pair], metrics: Sequence[str]) -> list[str]:
    results = [ours for ours, _ in pairs]
    notes = _say_once(results, [_differences(*pair) for pair in pairs])
    if any(theirs for _, theirs in pairs):
        notes.append("A row with a citation is as its authors printed it, and was not rerun.")
    if any(theirs and "ted" in theirs.figures for _, theirs in pairs) and "ted" in metrics:
        notes.append(
            "The paper's TED is from the Stanford parser, and its released code leaves out S nodes, as our "
            "TED no S does. Its COS is from GloVe. Our parser and word vectors are in the signature."
        )
    notes.append("Brackets hold a 95% bootstrap interval over clips.")
    if any(ours.seeds > 1 for ours in results):
        notes.append("With several seeds a score is their mean, ± their standard deviation.")
    return notes + _say_once(results, [[*ours.notes, f"Signature: {ours.signature}"] for ours in results])


def _differences(ours: Result, theirs: PaperRow | None) -> list[str]:
    """A warning, if our run was not made as the paper's was."""
    if theirs is None:
        return []
    dataset, causes = DATASETS[ours.dataset], []
    if ours.features != theirs.features:
        causes.append(f"our features are {ours.features}, not {theirs.features}")
    if ours.preset != PRESET:
        causes.append(f"our preset is {ours.preset}, not {PRESET}")
    if ours.clips != dataset.test_clips:
        causes.append(f"we scored {ours.clips:,} clips, not {dataset.label}'s {dataset.test_clips:,}")
    return [f"Warning: not comparable with the paper: {'; '.join(causes)}."] if causes else []


def _say_once(results: Sequence[Result], notes: Sequence[Sequence[str]]) -> list[str]:
    """Each distinct note, followed by the rows that it is about unless it is about all."""
    rows = defaultdict(list)
    for ours, its_notes in zip(results, notes, strict=True):
        for note in its_notes:
            rows[note].append(_name(ours, results))
    return [note if len(names) == len(results) else f"{note} ({', '.join(names)})" for note, names in rows.items()]


def _name(ours: Result, results: Sequence[Result]) -> str:
    name = ours.method
    if any(other.features != ours.features for other in results):
        name += f" with {ours.features}"
    if any(other.dataset != ours.dataset for other in results):
        name += f" on {ours.dataset}"
    return name
