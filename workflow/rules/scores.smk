"""Predictions to scores, and scores to tables."""


rule parse_predictions:
    input:
        unpack(plainly(text.parser)),
        predictions=paths.PREDICTIONS,
    output:
        parses=paths.PREDICTION_PARSES,
    log:
        f"results/logs/{paths.RUN}/{{split}}/parse.log",
    resources:
        gpu=plainly(text.parser_gpus),
    params:
        **stage("text.parser.stages.of_predictions", 1, unwatched=text.parser_device, fingerprint=text.parser_fingerprint),
    shell:
        CALL


rule tag_predictions:
    input:
        unpack(plainly(text.tagger)),
        parses=paths.PREDICTION_PARSES,
    output:
        tokens=paths.PREDICTION_TOKENS,
    log:
        f"results/logs/{paths.RUN}/{{split}}/tag.log",
    localrule: True
    params:
        **stage("text.tagging.tag", 1),
    shell:
        CALL


rule select_vectors:
    input:
        unpack(plainly(text.vector_inputs)),
    output:
        vectors=paths.VECTORS,
    log:
        "results/logs/{dataset}/select_vectors/{vectors}.log",
    params:
        **stage("evaluation.vectors.select", 1),
    shell:
        CALL


rule fluency:
    input:
        unpack(plainly(text.language_model)),
        predictions=paths.PREDICTIONS,
    output:
        fluency=paths.FLUENCY,
    log:
        f"results/logs/{paths.RUN}/{{split}}/fluency.log",
    threads: plainly(project.threads)
    resources:
        gpu=GPU,
    params:
        **stage("evaluation.fluency.measure", 1, text.fluency_settings, project.device),
    shell:
        CALL


rule score:
    input:
        unpack(plainly(runs.score_inputs)),
        predictions=paths.PREDICTIONS,
        prediction_parses=paths.PREDICTION_PARSES,
        prediction_tokens=paths.PREDICTION_TOKENS,
        captions=paths.CAPTIONS,
        clips=paths.CLIPS,
    output:
        scores=paths.SCORES,
    log:
        f"results/logs/{paths.RUN}/{{split}}/score.log",
    params:
        **stage("evaluation.stage.score_run", 1),
    shell:
        CALL


rule table:
    """`<dataset>.csv` is on the test split. Choose settings on `<dataset>.val.csv`."""
    input:
        plainly(runs.table_checks),
        unpack(plainly(runs.table_inputs)),
    output:
        csv=report("results/tables/{dataset}{suffix}.csv", category="{dataset}", labels={"item": "table{suffix}"}),
        markdown="results/tables/{dataset}{suffix}.md",
        latex="results/tables/{dataset}{suffix}.tex",
        comparisons=report(
            "results/tables/{dataset}{suffix}.comparisons.csv",
            category="{dataset}",
            labels={"item": "paired tests{suffix}"},
        ),
        ranking="results/tables/{dataset}{suffix}.ranking.csv",
    log:
        "results/logs/tables/{dataset}{suffix}.log",
    wildcard_constraints:
        suffix=r"(\.val)?",
    localrule: True
    params:
        **stage("report.table.write_tables", 1, runs.table_settings),
    shell:
        CALL


rule paper_table:
    input:
        plainly(runs.paper_table_checks),
        unpack(plainly(runs.paper_table_inputs)),
    output:
        csv=report("results/tables/{name}.csv", category="papers", labels={"item": "{name}"}),
        markdown="results/tables/{name}.md",
        latex="results/tables/{name}.tex",
    log:
        "results/logs/tables/{name}.log",
    wildcard_constraints:
        name="smcg-[1-3]|vct-[2-6]",
    localrule: True
    params:
        **stage("report.table.write_paper_table", 1, runs.paper_table_settings),
    shell:
        CALL
