"""Print the rule graph in docs/architecture.md: `python scripts/draw_rules.py`."""

import re
import subprocess
import sys
import tempfile

TARGETS = ["results/tables/demo.csv", "results/reports/demo.html", "results/demo/study/page.html"]
SETTINGS = ["methods=all,recast", "fluency=distilbert/distilgpt2", "similarity=siglip", "judge_parser=general"]


def rule_graph() -> str:
    """Snakemake's own graph for the demo with every method, as Mermaid: a line for each rule's sources."""
    command = [sys.executable, "-m", "mimicap", "run", *TARGETS, "--rulegraph", "--config", *SETTINGS]
    with tempfile.TemporaryDirectory() as empty:
        graph = subprocess.run(command, cwd=empty, capture_output=True, text=True, check=True).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    sources: dict[str, list[str]] = {}
    for source, rule in re.findall(r"(\d+) -> (\d+)", graph):
        if not names[source].startswith(("demo_", "fetch_")):
            sources.setdefault(names[rule], []).append(names[source])
    lines = [f"  {' & '.join(sorted(before))} --> {rule}" for rule, before in sorted(sources.items())]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


if __name__ == "__main__":
    print(rule_graph())
