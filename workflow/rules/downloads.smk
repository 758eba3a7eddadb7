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
        **stage("features.backbones.fetch", version=1, unwatched=video.download),
    shell:
        CALL


rule fetch_stanza:
    output:
        folder=directory(paths.STANZA),
    log:
        "results/logs/downloads/stanza.log",
    localrule: True
    params:
        **stage("text.parser.folder.fetch_stanza", version=1),
    shell:
        CALL


rule fetch_nltk_tagger:
    output:
        folder=directory(paths.NLTK_TAGGER),
    log:
        "results/logs/downloads/nltk.log",
    localrule: True
    params:
        **stage("text.nltk_tagger.fetch", version=1),
    shell:
        CALL


rule fetch_hub_model:
    output:
        target=directory(paths.HUB_MODEL),
    log:
        "results/logs/downloads/hub/{owner}--{model}.log",
    wildcard_constraints:
        owner="[^/]+",
        model="[^/]+",
    localrule: True
    params:
        **stage("core.hub.fetch", version=1, unwatched=project.hub_name),
    shell:
        CALL


use rule fetch_hub_model as fetch_glove with:
    output:
        target=paths.GLOVE,
    log:
        "results/logs/downloads/glove.log",
    params:
        **stage("core.hub.fetch", version=1, unwatched=GLOVE),


use rule fetch_hub_model as fetch_word_table with:
    output:
        target=directory(paths.WORD_TABLE),
    log:
        "results/logs/downloads/word_table.log",
    params:
        **stage("core.hub.fetch", version=1, unwatched={"name": WORD_TABLE}),


use rule fetch_hub_model as fetch_language_model with:
    output:
        target=directory(paths.LANGUAGE_MODEL),
    log:
        "results/logs/downloads/{owner}--{model}.log",
