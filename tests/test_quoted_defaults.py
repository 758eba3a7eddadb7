"""The defaults that the manual quotes are the real ones."""

import re
from pathlib import Path

import pytest
import yaml

from mimicap.pipeline.config import Dataset, load_config
from mimicap.pipeline.training.settings import FeatureSet

DOCS = Path(__file__).parents[1] / "docs"
CONFIG = load_config({})
LITERAL = re.compile(r"`([^`<]+)`|(\d[\d.]*|true|false|none|unset)")


def rows_under(page, heading):
    """The cells of each table row between this heading and the next."""
    section = (DOCS / page).read_text().split(f"# {heading}\n")[1].split("\n#")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")]


def leading_values(cell):
    """What a cell says before its first prose: 900 of "900, and 60 under `cpu`"."""
    values = []
    for part in cell.split(";")[0].split(", "):
        if not (literal := LITERAL.fullmatch(part)):
            break
        values.append(None if part in ("none", "unset") else yaml.safe_load(literal[1] or literal[2]))
    return values


@pytest.mark.parametrize(
    ("page", "heading", "settings", "fewest"),
    [
        ("configuration.md", "Top-level keys", CONFIG, 10),
        ("configuration.md", "`exemplars`", CONFIG.exemplars, 5),
        ("configuration.md", "`datasets`", Dataset(), 4),
        ("configuration.md", "`feature_sets`", FeatureSet(frames="any"), 2),
        ("configuration.md", "`study`", CONFIG.study, 6),
        ("drafts.md", "Settings", CONFIG.method("vlm"), 8),
        ("scaffold.md", "How `scaffold` works", CONFIG.method("scaffold").steering, 5),
    ],
)
def test_a_table_of_keys(page, heading, settings, fewest):
    quoted = {}
    for names, cell, *_ in rows_under(page, heading):
        keys, values = re.findall(r"`(\w+)`", names), leading_values(cell)
        if keys and values:
            quoted |= {keys[0]: values} if len(keys) < len(values) else dict(zip(keys, values, strict=True))
    if page == "drafts.md":
        quoted.pop("samples")  # it depends on whether there is an endpoint
    assert len(quoted) >= fewest
    assert quoted == {key: getattr(settings, key) for key in quoted}


@pytest.mark.parametrize(("column", "preset"), [(1, "paper"), (2, "cpu"), (3, "demo")])
def test_the_table_of_presets(column, preset):
    config = load_config({"preset": preset})
    cells = {row[0]: row[column] for row in rows_under("configuration.md", "Presets")[1:]}

    def quoted(row, family):
        own = re.search(rf"{family}`? (\d+)", cells[row], re.IGNORECASE)
        return int(own[1] if own else re.match(r"\d+", cells[row])[0])

    for family in "smcg", "vct", "scaffold":
        method = config.method(family)
        assert (quoted("Width", family), quoted("Passes", family)) == (method.model.width, method.training.epochs)
    assert float(cells["SMCG's syntax reconstruction weight"]) == config.method("smcg-all-rec").model.syntax_weight


def test_the_training_keys():
    text = (DOCS / "configuration.md").read_text()
    ending_in_defaults = re.findall(r"^\| (`.*`) \| [^(\n]* \(([\w., ]+)\) \|$", text, re.MULTILINE)
    training, quoted = CONFIG.method("smcg").training, {}
    for names, cell in ending_in_defaults:
        keys = re.findall(r"`(\w+)`", names)
        if hasattr(training, keys[0]):
            quoted |= dict(zip(keys, leading_values(cell), strict=False))
    assert len(quoted) >= 7
    assert quoted == {key: getattr(training, key) for key in quoted}
