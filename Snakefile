"""mimicap: raw videos in, the result tables of SMCG and VCT out. The default target is the demo."""

from functools import partial
from operator import attrgetter

from snakemake.utils import min_version

min_version("9.12")

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.settings import NAME
from mimicap.pipeline.planning.calls import CALL, WithPlainErrors, plain_errors, stage
from mimicap.pipeline.planning.drafts import DraftPlan
from mimicap.pipeline.planning.messages import Messages
from mimicap.pipeline.planning.reports import ReportPlan
from mimicap.pipeline.planning.project import Project
from mimicap.pipeline.planning.review import Review
from mimicap.pipeline.planning.runs import RunPlan
from mimicap.pipeline.planning.text import GLOVE, WORD_TABLE, TextPlan
from mimicap.pipeline.planning.video import VideoPlan

with plain_errors():
    project = Project(config, told_of_cards="gpu" in workflow.global_resources)
text = TextPlan(project)
video = VideoPlan(project, text)
drafts = DraftPlan(project, video)
Review(workflow, video).attach()
runs = RunPlan(project, text, video)
reports = ReportPlan(project, runs)
project, text, video, drafts, runs, reports = map(WithPlainErrors, [project, text, video, drafts, runs, reports])
messages = Messages(runs, workflow)

machine = WithPlainErrors(project.machine)
machine.share_cards(workflow)
GPU = machine.gpus


wildcard_constraints:
    **dict.fromkeys(["preset", "features", "method", "backbone", "parser", "tagger", "vectors"], NAME),
    dataset=rf"(?!(?:smcg|vct)-\d\b){NAME}",
    seed=r"\d+",
    shard=r"\d\d\d",
    split="val|test",


rule demo:
    default_target: True
    input:
        "results/tables/demo.csv",
        "results/reports/demo.html",


include: "workflow/rules/downloads.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/drafts.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/reports.smk"
include: "workflow/rules/parser.smk"


onstart:
    machine.on_start()
    messages.on_start()


onsuccess:
    messages.on_success()


onerror:
    messages.on_error()
