"""A dataset's report, and the human study."""


rule previews:
    input:
        unpack(plainly(pages.video_inputs)),
        clips=paths.CLIPS,
    output:
        previews=paths.PREVIEWS,
    log:
        "results/logs/{dataset}/previews.log",
    threads: plainly(project.threads)
    params:
        **stage("report.previews.write_previews", 1, None, pages.video_folder, pages.video_fingerprints),
    shell:
        CALL


rule report_page:
    input:
        plainly(runs.table_checks),
        unpack(plainly(pages.report_inputs)),
        clips=paths.CLIPS,
        captions=paths.CAPTIONS,
    output:
        page=report(paths.REPORT, category="{dataset}", labels={"item": "report"}),
    log:
        "results/logs/reports/{dataset}.log",
    params:
        **stage("report.html.report.write_report", 1, runs.table_settings),
    shell:
        CALL


rule study_kit:
    input:
        unpack(plainly(pages.kit_inputs)),
        clips=paths.CLIPS,
    output:
        page=f"{paths.STUDY}/page.html",
        key=f"{paths.STUDY}/key.parquet",
    log:
        "results/logs/{dataset}/study_kit.log",
    threads: plainly(project.threads)
    params:
        **stage(
            "report.study.kit.write_kit", 1, project.config.study.model_dump(include={"samples", "seed"}), pages.video_folder
        ),
    shell:
        CALL


rule study_outcome:
    input:
        unpack(plainly(pages.grades)),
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
        **stage("report.study.outcome.write_outcome", 1),
    shell:
        CALL
