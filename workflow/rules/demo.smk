"""The demo makes its own inputs. From there on it runs the same rules as any dataset."""


rule demo_videos:
    output:
        folder=directory(paths.DEMO_VIDEOS),
    log:
        "results/logs/demo/videos.log",
    localrule: True
    params:
        **stage("datasets.demo.draw_videos", version=1, settings={"demo": project.config.demo}),
    shell:
        CALL


rule demo_annotations:
    output:
        annotations=paths.DEMO_ANNOTATIONS,
    log:
        "results/logs/demo/input_captions.log",
    localrule: True
    params:
        **stage("datasets.demo.write_annotations", version=1, settings={"demo": project.config.demo}),
    shell:
        CALL


rule demo_corpus:
    output:
        corpus=paths.DEMO_CORPUS,
    log:
        "results/logs/demo/input_exemplars.log",
    localrule: True
    params:
        **stage("datasets.demo.write_corpus", version=1, settings={"demo": project.config.demo}),
    shell:
        CALL
