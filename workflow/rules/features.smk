"""Videos to feature shards, and shards to the packs that training reads."""


rule check_coverage:
    input:
        source=video.drawn_videos,
        clips=paths.CLIPS,
    output:
        coverage=paths.COVERAGE,
    log:
        "results/logs/{dataset}/coverage/{backbone}.log",
    priority: 2
    localrule: True
    params:
        **stage(
            "features.coverage.check_coverage",
            version=1,
            settings=video.coverage_settings,
            unwatched=video.place_of_source,
            fingerprint=video.fingerprints,
        ),
    shell:
        CALL


rule extract:
    """It reads no annotations, or a corrected caption would redo every shard."""
    input:
        folder=video.drawn_videos,
        weights=video.weights,
    output:
        features=paths.FEATURES,
        status=paths.STATUS,
    log:
        "results/logs/{dataset}/extract/{store}/{shard}.log",
    benchmark:
        "results/logs/{dataset}/extract/{store}/{shard}.tsv"
    wildcard_constraints:
        store=video.names(imported=False),
    threads: machine.decoding_threads
    resources:
        gpu=GPU,
    params:
        **stage(
            "features.shards.extract",
            version=1,
            settings=video.shard_settings,
            unwatched=video.folder_and_device,
            fingerprint=video.fingerprint,
        ),
    shell:
        CALL


rule extract_local:
    input:
        folder=video.drawn_videos,
        weights=video.weights,
    output:
        features=paths.FEATURES,
        status=paths.STATUS,
    log:
        "results/logs/{dataset}/extract/{store}/{shard}.log",
    benchmark:
        "results/logs/{dataset}/extract/{store}/{shard}.tsv"
    wildcard_constraints:
        store=rf"{NAME}\.local",
    threads: machine.decoding_threads
    resources:
        gpu=GPU,
    params:
        **stage(
            "features.shards.extract_local",
            version=1,
            settings=video.local_settings,
            unwatched=video.folder_and_device,
            fingerprint=video.fingerprint,
        ),
    shell:
        CALL


rule import_features:
    output:
        features=paths.FEATURES,
        status=paths.STATUS,
    log:
        "results/logs/{dataset}/extract/{store}/{shard}.log",
    wildcard_constraints:
        store=video.names(imported=True),
    params:
        **stage(
            "features.imports.import_shard",
            version=1,
            settings=video.shard_settings,
            unwatched=video.place_of_source,
            fingerprint=video.fingerprint,
        ),
    shell:
        CALL


rule pack:
    input:
        features=video.packed_shards(paths.FEATURES),
        status=video.packed_shards(paths.STATUS),
        clips=paths.CLIPS,
    output:
        pack=directory(paths.PACK),
    log:
        "results/logs/{dataset}/pack/{pack}.log",
    benchmark:
        "results/logs/{dataset}/pack/{pack}.tsv"
    wildcard_constraints:
        pack=rf"{NAME}(\.local|\.mean)?",
    params:
        **stage("features.packs.build", version=1, settings=video.pack_settings),
    shell:
        CALL
