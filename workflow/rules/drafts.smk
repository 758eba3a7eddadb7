"""A vision-language model's captions. Its replies are kept, so a shard that runs again pays only for what is new."""


rule draft:
    input:
        folder=video.drawn_videos,
        models=drafts.models,
        exemplars=drafts.exemplars,
        clips=paths.CLIPS,
    output:
        drafts=paths.DRAFTS,
    log:
        "results/logs/{dataset}/draft/{method}/{split}/{shard}.log",
    benchmark:
        "results/logs/{dataset}/draft/{method}/{split}/{shard}.tsv"
    threads: machine.threads
    resources:
        gpu=drafts.gpus,
        drafters=drafts.gpus,
    params:
        **stage(
            "drafting.shards.draft",
            version=1,
            settings=drafts.settings,
            unwatched=drafts.places,
            fingerprint=drafts.fingerprint,
        ),
    shell:
        CALL
