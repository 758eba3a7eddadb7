"""Train and check the parsers. `make bundle` copies them into the package."""

# Lines of masc.mrg and gum.mrg that `general` is not trained on. Each stretch is a run of whole documents, and
# `test` is a tenth of each file, from several genres.
HELD_OUT = {
    "validation": {
        "masc": [(501, 557), (3086, 3145), (3519, 3550)],
        "gum": [(919, 944), (3533, 3596), (4061, 4101), (4174, 4210)],
    },
    "test": {
        "masc": [(371, 500), (3146, 3334), (3551, 3709)],
        "gum": [(194, 235), (830, 918), (1639, 1721), (2171, 2268), (3456, 3532), (4102, 4173)],
    },
}


rule parser_vectors:
    input:
        word_table=text.word_table,
    output:
        vectors="results/parser/vectors.pt",
    log:
        "results/logs/parser/vectors.log",
    params:
        **stage("text.parser.stanza_training.derive_vectors", version=1),
    shell:
        CALL


rule train_tagger:
    input:
        treebank=text.treebank("train"),
        vectors="results/parser/vectors.pt",
    output:
        model="results/parser/tagger.pt",
    log:
        "results/logs/parser/tagger.log",
    benchmark:
        "results/logs/parser/tagger.tsv"
    params:
        **stage("text.parser.stanza_training.train_tagger", version=1, settings={"passes": 8}),
    shell:
        CALL


rule train_parser:
    input:
        treebank=text.treebank("train"),
        vectors="results/parser/vectors.pt",
    output:
        model="results/parser/parser.pt",
    log:
        "results/logs/parser/parser.log",
    benchmark:
        "results/logs/parser/parser.tsv"
    params:
        **stage("text.parser.stanza_training.train_parser", version=1, settings={"passes": 3}),
    shell:
        CALL


rule assemble_parser:
    input:
        vectors="results/parser/vectors.pt",
        tagger="results/parser/tagger.pt",
        parser="results/parser/parser.pt",
    output:
        folder=directory("results/parser/models"),
    log:
        "results/logs/parser/assemble.log",
    localrule: True
    params:
        **stage("text.parser.folder.assemble", version=1),
    shell:
        CALL


rule check_parser:
    input:
        parser="results/parser/models",
        treebank=text.treebank("dev"),
    output:
        table="results/parser/scores.csv",
    log:
        "results/logs/parser/check.log",
    params:
        **stage("text.parser.check.check", version=1),
    shell:
        CALL


rule train_general_parser:
    input:
        word_table=text.word_table,
        masc=text.treebank("masc"),
        gum=text.treebank("gum"),
        captions=text.treebank("train"),
    output:
        folder=directory("results/parser/general/model"),
    log:
        "results/logs/parser/general/train.log",
    benchmark:
        "results/logs/parser/general/train.tsv"
    params:
        **stage("text.parser.chart_training.train", version=1, settings={"first_epochs": 2, "epochs": 6, **HELD_OUT}),
    shell:
        CALL


rule score_parser:
    input:
        parser=text.parser,
        masc=text.treebank("masc"),
        gum=text.treebank("gum"),
        dev=text.treebank("dev"),
    output:
        table="results/parser/{parser}/scores.csv",
    log:
        "results/logs/parser/{parser}/score.log",
    wildcard_constraints:
        parser="bundled|general|stanza|custom",
    resources:
        gpu=text.parser_gpus,
    params:
        **stage(
            "text.parser.check.score_on_treebanks",
            version=1,
            settings=HELD_OUT,
            unwatched=text.parser_device,
            fingerprint=text.parser_fingerprint,
        ),
    shell:
        CALL
