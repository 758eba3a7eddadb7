"""The only rules that go online. A file that is put in place by hand is never fetched."""


rule fetch_backbone:
    output:
        weights=f"{paths.DOWNLOADS}/{{file}}",
    log:
        "results/logs/downloads/{file}.log",
    wildcard_constraints:
        file=r"(timm|[0-9a-f]{8})/[^/]+",
    localrule: True
    params:
        **stage("features.weights.fetch", 1, unwatched=video.download),
    shell:
        CALL


rule fetch_stanza:
    output:
        folder=directory(paths.STANZA),
    log:
        "results/logs/downloads/stanza.log",
    localrule: True
    params:
        **stage("text.parser.folder.fetch_stanza", 1),
    shell:
        CALL


rule fetch_nltk_tagger:
    output:
        folder=directory(paths.NLTK_TAGGER),
    log:
        "results/logs/downloads/nltk.log",
    localrule: True
    params:
        **stage("text.nltk_tagger.fetch", 1),
    shell:
        CALL


rule fetch_glove:
    output:
        file=paths.GLOVE,
    log:
        "results/logs/downloads/glove.log",
    localrule: True
    params:
        **stage("text.vector_downloads.fetch_glove", 1),
    shell:
        CALL


rule fetch_word_table:
    output:
        folder=directory(paths.WORD_TABLE),
    log:
        "results/logs/downloads/word_table.log",
    localrule: True
    params:
        **stage("text.vector_downloads.fetch_word_table", 1),
    shell:
        CALL


rule fetch_language_model:
    output:
        folder=directory(paths.LANGUAGE_MODEL),
    log:
        "results/logs/downloads/{owner}--{model}.log",
    localrule: True
    params:
        **stage("text.language_model.fetch", 1, unwatched=text.language_model_name),
    shell:
        CALL
