"""A run is one method, on one feature set, with one seed."""


rule train:
    input:
        unpack(plainly(runs.train_inputs)),
        captions=paths.CAPTIONS,
    output:
        model=directory(paths.MODEL),
        history=paths.HISTORY,
    log:
        f"results/logs/{paths.RUN}/train.log",
    priority: 1
    threads: plainly(project.threads)
    resources:
        gpu=GPU,
    params:
        **stage(
            "training.train.train", 1, runs.train_settings, project.config.model_dump(include={"device", "save_every"})
        ),
    shell:
        CALL


rule predict:
    input:
        unpack(plainly(runs.predict_inputs)),
    output:
        predictions=paths.PREDICTIONS,
    log:
        f"results/logs/{paths.RUN}/{{split}}/predict.log",
    threads: plainly(project.threads)
    resources:
        gpu=GPU,
    params:
        **stage("methods.predict.predict", 1, runs.predict_settings, project.device),
    shell:
        CALL
