"""Train the bundled parser. `make bundle` copies the result into the package."""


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
