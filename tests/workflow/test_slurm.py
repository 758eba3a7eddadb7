"""What the SLURM profile would ask of a cluster, by dry runs on a login node that has no card."""

import re
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.xdist_group("slurm")
ROOT = Path(__file__).parents[2]
PROFILE = ROOT / "profiles/slurm"
# A dry run submits nothing, so it needs no SLURM plugin.
DRY_RUN = ["--workflow-profile", str(PROFILE), "--executor", "dryrun", "--dry-run"]


def requests(folder, *arguments):
    """For each rule of the demo, the whole-number resources that its jobs ask for."""
    jobs = re.findall(r"^(?:local)?rule (\w+):\n(?: .*\n)*? +resources: (.*)", folder.run(*DRY_RUN, *arguments), re.M)
    return {rule: {name: int(n) for name, n in re.findall(r"(\w+)=(\d+)", resources)} for rule, resources in jobs}


@pytest.fixture(scope="module")
def asked(new_folder):
    return requests(new_folder("slurm"))


def test_each_job_that_can_use_a_card_asks_for_one(asked):
    cards = {rule: resources["gpu"] for rule, resources in asked.items() if resources.get("gpu")}
    assert cards == {"extract": 1, "train": 1, "predict": 1}  # the demo's parser is the bundled one


def test_heavy_jobs_get_their_own_memory_and_time_and_the_rest_the_default(asked):
    sizes = {rule: (resources["mem_mb"], resources["runtime"]) for rule, resources in asked.items()}
    assert sizes["train"] == (12000, 24 * 60)
    assert sizes["extract"] == (12000, 2 * 60)
    assert sizes["score"] == (8000, 4 * 60)
    assert sizes["filter_corpus"] == (4000, 60)


def test_on_the_cpu_no_job_asks_for_a_card(folder):
    asked = requests(folder, "--config", "device=cpu")
    assert "train" in asked
    assert not any(resources.get("gpu") for resources in asked.values())


def test_the_profile_sizes_only_rules_that_exist_and_are_submitted_and_downloads_stay_on_the_login_node():
    """Snakemake ignores a size for an unknown rule, and its dry run does not tell which jobs are local."""
    source = "\n".join(file.read_text() for file in (ROOT / "workflow/rules").glob("*.smk"))
    rules = dict(re.findall(r"^(?:use rule \w+ as|rule) (\w+)(?: with)?:\n((?: .*\n)+)", source, re.M))
    local = {name for name, body in rules.items() if "localrule: True" in body}
    local |= {name for parent, name in re.findall(r"^use rule (\w+) as (\w+)", source, re.M) if parent in local}
    sized = yaml.safe_load((PROFILE / "config.yaml").read_text())["set-resources"]
    assert sized.keys() <= rules.keys() - local
    assert local >= {"annotations", "table", *(name for name in rules if name.startswith("fetch_"))}
