"""Videos to feature shards, and shards to the packs that training reads."""


rule check_coverage:
    input:
        unpack(plainly(video.coverage_inputs)),
        clips=paths.CLIPS,
    output:
        coverage=paths.COVERAGE,
    log:
        "results/logs/{dataset}/coverage/{backbone}.log",
    priority: 2
    localrule: True
    params:
        **stage(
            "datasets.matching.check_coverage", 1, video.coverage_settings, video.place_of_source, video.fingerprints
        ),
    shell:
        CALL


rule extract:
    input:
        unpack(plainly(video.shard_inputs)),
    output:
        features=paths.FEATURES,
        status=paths.STATUS,
    log:
        "results/logs/{dataset}/extract/{store}/{shard}.log",
    wildcard_constraints:
        store=video.names(imported=False),
    threads: plainly(project.threads)
    resources:
        gpu=GPU,
    params:
        **stage("features.shards.extract", 1, video.shard_settings, video.folder_and_device, video.fingerprint),
    shell:
        CALL


rule extract_local:
    input:
        unpack(plainly(video.shard_inputs)),
    output:
        features=paths.FEATURES,
        status=paths.STATUS,
    log:
        "results/logs/{dataset}/extract/{store}/{shard}.log",
    wildcard_constraints:
        store=rf"{NAME}\.local",
    threads: plainly(project.threads)
    resources:
        gpu=GPU,
    params:
        **stage("features.shards.extract_local", 1, video.local_settings, video.folder_and_device, video.fingerprint),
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
        **stage("features.imports.import_shard", 1, video.shard_settings, video.place_of_source, video.fingerprint),
    shell:
        CALL


rule pack:
    input:
        unpack(plainly(video.pack_inputs)),
        clips=paths.CLIPS,
    output:
        pack=directory(paths.PACK),
    log:
        "results/logs/{dataset}/pack/{pack}.log",
    wildcard_constraints:
        pack=rf"{NAME}(\.local|\.mean)?",
    params:
        **stage("features.packs.build", 1, video.pack_settings),
    shell:
        CALL
