"""Predictions to scores, and scores to tables."""


rule parse_predictions:
    input:
        parser=text.parser,
        predictions=paths.PREDICTIONS,
    output:
        parses=paths.PREDICTION_PARSES,
    log:
        f"results/logs/{paths.RUN}/{{split}}/parse.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/parse.tsv"
    resources:
        gpu=text.parser_gpus,
    params:
        **stage(
            "text.parser.stages.of_predictions",
            version=2,
            unwatched=text.parser_device,
            fingerprint=text.parser_fingerprint,
        ),
    shell:
        CALL


use rule parse_predictions as judge_predictions with:
    output:
        parses=paths.JUDGED_PARSES,
    log:
        f"results/logs/{paths.RUN}/{{split}}/judge/{{parser}}.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/judge/{{parser}}.tsv"


rule tag_predictions:
    input:
        tagger=text.tagger,
        parses=paths.PREDICTION_PARSES,
    output:
        tokens=paths.PREDICTION_TOKENS,
    log:
        f"results/logs/{paths.RUN}/{{split}}/tag.log",
    localrule: True
    params:
        **stage("text.tagging.tag", version=1),
    shell:
        CALL


rule select_vectors:
    input:
        source=text.vector_source,
        texts=text.vector_texts,
    output:
        vectors=paths.VECTORS,
    log:
        "results/logs/{dataset}/select_vectors/{vectors}.log",
    params:
        **stage("evaluation.vectors.select", version=1),
    shell:
        CALL


rule fluency:
    input:
        language_model=text.language_model,
        predictions=paths.PREDICTIONS,
    output:
        fluency=paths.FLUENCY,
    log:
        f"results/logs/{paths.RUN}/{{split}}/fluency.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/fluency.tsv"
    threads: machine.threads
    resources:
        gpu=GPU,
    params:
        **stage("evaluation.fluency.measure", version=2, settings=text.fluency_settings, unwatched=project.device),
    shell:
        CALL


rule similarity:
    input:
        predictions=paths.PREDICTIONS,
        frames=video.similarity_pack,
        weights=video.similarity_weights,
    output:
        similarity=paths.SIMILARITY,
    log:
        f"results/logs/{paths.RUN}/{{split}}/similarity.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/similarity.tsv"
    threads: machine.threads
    resources:
        gpu=GPU,
    params:
        **stage(
            "evaluation.similarity.measure", version=1, settings=video.similarity_settings, unwatched=project.device
        ),
    shell:
        CALL


rule score:
    input:
        exemplar_parses=runs.when(runs.has_exemplars, paths.EXEMPLAR_PARSES),
        vectors=partial(text.path, paths.VECTORS),
        vector_source=text.vector_source,
        fluency=paths.FLUENCY if project.config.fluency else [],
        similarity=paths.SIMILARITY if project.config.similarity else [],
        judged=runs.judged,
        predictions=paths.PREDICTIONS,
        prediction_parses=paths.PREDICTION_PARSES,
        prediction_tokens=paths.PREDICTION_TOKENS,
        captions=paths.CAPTIONS,
        clips=paths.CLIPS,
    output:
        scores=paths.SCORES,
    log:
        f"results/logs/{paths.RUN}/{{split}}/score.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/score.tsv"
    params:
        **stage("evaluation.stage.score_run", version=3),
    shell:
        CALL


rule table:
    """`<dataset>.csv` is on the test split. Choose settings on `<dataset>.val.csv`."""
    input:
        after=runs.table_checks,
        scores=runs.table_scores,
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
        **stage(
            "report.table.write_tables",
            version=2,
            settings=runs.table_settings,
            unwatched=runs.imported_methods,
        ),
    shell:
        CALL


rule paper_table:
    input:
        after=runs.table_checks,
        scores=runs.paper_table_scores,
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
        **stage("report.table.write_paper_table", version=2, settings=runs.paper_table_settings),
    shell:
        CALL
