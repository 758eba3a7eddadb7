"""Annotations, exemplars, and their trees and tags."""


rule annotations:
    input:
        files=text.annotations,
    output:
        clips=paths.CLIPS,
        captions=paths.CAPTIONS,
    log:
        "results/logs/{dataset}/annotations.log",
    localrule: True
    params:
        **stage("datasets.annotations.build", version=1, settings=text.source),
    shell:
        CALL


rule select_clips:
    input:
        ids=text.test_ids,
        all_clips=text.of_the_whole(paths.CLIPS),
        all_captions=text.of_the_whole(paths.CAPTIONS),
    output:
        clips=paths.CLIPS,
        captions=paths.CAPTIONS,
    log:
        "results/logs/{dataset}/annotations.log",
    wildcard_constraints:
        dataset=project.names(attrgetter("part_of")),
    localrule: True
    params:
        **stage("datasets.untrained.select", version=1),
    shell:
        CALL


rule list_videos:
    output:
        clips=paths.CLIPS,
        captions=paths.CAPTIONS,
    log:
        "results/logs/{dataset}/annotations.log",
    wildcard_constraints:
        dataset=project.names(attrgetter("has_no_captions")),
    localrule: True
    params:
        **stage(
            "datasets.untrained.list_videos",
            version=1,
            unwatched=video.place_of_videos,
            fingerprint=video.fingerprints,
        ),
    shell:
        CALL


ruleorder: select_clips > list_videos > annotations


rule filter_corpus:
    input:
        sources=text.corpus,
    output:
        corpus=paths.CORPUS,
        filters=paths.FILTERS,
    log:
        "results/logs/{dataset}/filter_corpus.log",
    params:
        **stage(
            "datasets.exemplars.filter_corpus",
            version=1,
            settings=project.config.exemplars.model_dump(include={"min_words", "max_words"}),
        ),
    shell:
        CALL


rule draw_exemplars:
    input:
        corpus=paths.CORPUS,
        clips=paths.CLIPS,
    output:
        exemplars=paths.EXEMPLARS,
    log:
        "results/logs/{dataset}/draw_exemplars.log",
    localrule: True
    params:
        **stage(
            "datasets.exemplars.draw",
            version=1,
            settings=project.config.exemplars.model_dump(include={"per_clip", "seed"}),
        ),
    shell:
        CALL


rule parse_captions:
    input:
        parser=text.parser,
        captions=paths.CAPTIONS,
        clips=paths.CLIPS,
    output:
        parses=paths.CAPTION_PARSES,
    log:
        "results/logs/{dataset}/parse_captions/{parser}.log",
    benchmark:
        "results/logs/{dataset}/parse_captions/{parser}.tsv"
    priority: 1  # one long job, so it should run beside the shards and not after them
    resources:
        gpu=text.parser_gpus,
    params:
        **stage(
            "text.parser.stages.of_captions",
            version=1,
            unwatched=text.parser_device,
            fingerprint=text.parser_fingerprint,
        ),
    shell:
        CALL


rule parse_exemplars:
    input:
        parser=text.parser,
        exemplars=paths.EXEMPLARS,
    output:
        parses=paths.EXEMPLAR_PARSES,
    log:
        "results/logs/{dataset}/parse_exemplars/{parser}.log",
    benchmark:
        "results/logs/{dataset}/parse_exemplars/{parser}.tsv"
    resources:
        gpu=text.parser_gpus,
    params:
        **stage(
            "text.parser.stages.of_exemplars",
            version=1,
            unwatched=text.parser_device,
            fingerprint=text.parser_fingerprint,
        ),
    shell:
        CALL


rule tag_captions:
    input:
        tagger=text.tagger,
        parses=paths.CAPTION_PARSES,
    output:
        tokens=paths.CAPTION_TOKENS,
    log:
        "results/logs/{dataset}/tag_captions/{parser}/{tagger}.log",
    params:
        **stage("text.tagging.tag", version=1),
    shell:
        CALL
