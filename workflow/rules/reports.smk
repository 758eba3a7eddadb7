"""A dataset's report, and the human study."""


rule previews:
    input:
        folder=video.drawn_videos,
        clips=paths.CLIPS,
    output:
        previews=paths.PREVIEWS,
    log:
        "results/logs/{dataset}/previews.log",
    benchmark:
        "results/logs/{dataset}/previews.tsv"
    threads: machine.threads
    params:
        **stage(
            "report.previews.write_previews",
            version=1,
            unwatched=video.place_of_videos,
            fingerprint=video.fingerprints,
        ),
    shell:
        CALL


rule report_page:
    input:
        after=runs.table_checks,
        scores=reports.of_each_run(paths.SCORES),
        predictions=reports.of_each_run(paths.PREDICTIONS),
        parses=reports.of_each_run(paths.PREDICTION_PARSES),
        histories=reports.histories,
        packs=reports.packs,
        exemplar_parses=reports.exemplar_parses,
        previews=reports.previews,
        clips=paths.CLIPS,
        captions=paths.CAPTIONS,
    output:
        page=report(paths.REPORT, category="{dataset}", labels={"item": "report"}),
    log:
        "results/logs/reports/{dataset}.log",
    params:
        **stage(
            "report.html.report.write_report",
            version=3,
            settings=runs.table_settings,
            unwatched=reports.about_methods,
        ),
    shell:
        CALL


rule study_kit:
    input:
        predictions=reports.studied_predictions,
        folder=video.drawn_videos,
        clips=paths.CLIPS,
    output:
        page=f"{paths.STUDY}/page.html",
        key=f"{paths.STUDY}/key.parquet",
        sheet=directory(f"{paths.STUDY}/sheet"),
    log:
        "results/logs/{dataset}/study_kit.log",
    threads: machine.threads
    params:
        **stage(
            "report.study.kit.write_kit",
            version=1,
            settings=project.config.study.model_dump(include={"samples", "seed", "rubric", "per_clip"}),
            unwatched=video.place_of_videos,
        ),
    shell:
        CALL


rule study_outcome:
    input:
        grades=reports.grades,
        key=ancient(f"{paths.STUDY}/key.parquet"),
    output:
        svg=report(f"{paths.STUDY}/figure.svg", category="{dataset}", labels={"item": "human study"}),
        pdf=f"{paths.STUDY}/figure.pdf",
        shares=f"{paths.STUDY}/shares.csv",
        agreement=f"{paths.STUDY}/agreement.csv",
    log:
        "results/logs/{dataset}/study_outcome.log",
    localrule: True
    params:
        **stage("report.study.outcome.write_outcome", version=2),
    shell:
        CALL
