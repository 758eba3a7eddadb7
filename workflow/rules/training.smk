"""A run is one method, on one feature set, with one seed."""


rule train:
    """It reads no exemplars, so a change of corpus retrains nothing."""
    input:
        frames=runs.pack("frames"),
        motion=runs.pack("motion"),
        local=runs.pack("local"),
        parses=runs.when(runs.learns_syntax, paths.CAPTION_PARSES),
        tokens=runs.when(runs.learns_tags, paths.CAPTION_TOKENS),
        treebank=runs.treebank,
        fine_tune=runs.initial_model,
        captions=paths.CAPTIONS,
    output:
        model=directory(paths.MODEL),
        history=paths.HISTORY,
    log:
        f"results/logs/{paths.RUN}/train.log",
    benchmark:
        f"results/logs/{paths.RUN}/train.tsv"
    priority: 1
    threads: machine.threads
    resources:
        gpu=GPU,
    params:
        **stage(
            "training.train.train",
            version=1,
            settings=runs.train_settings,
            unwatched=runs.train_places,
        ),
    shell:
        CALL


rule predict:
    input:
        model=runs.model,
        frames=runs.pack("frames"),
        motion=runs.pack("motion"),
        local=runs.pack("local"),
        drafts=runs.drafts,
        after=runs.training_data,
        videos=runs.drawn_videos,
        hub_models=runs.hub_models,
        files=runs.files,
        methods=runs.other_predictions,
        exemplars=runs.when(runs.has_exemplars, paths.EXEMPLARS),
        parses=runs.when(runs.has_exemplars, paths.EXEMPLAR_PARSES),
        clips=paths.CLIPS,
    output:
        predictions=paths.PREDICTIONS,
    log:
        f"results/logs/{paths.RUN}/{{split}}/predict.log",
    benchmark:
        f"results/logs/{paths.RUN}/{{split}}/predict.tsv"
    threads: machine.threads
    resources:
        gpu=GPU,
    params:
        **stage(
            "methods.predict.predict",
            version=2,
            settings=runs.predict_settings,
            unwatched=runs.predict_places,
            fingerprint=runs.predict_fingerprint,
        ),
    shell:
        CALL
