# Blind grades of `recast` beside its plain draft and the small model. docs/results.md has the command.
preset: cpu
allow_missing: true
exemplars: {corpus: benchmarks/exemplars/held_out.txt, min_words: 1, per_clip: 6}
method_settings:
  small: {family: scaffold, checkpoint: resources/bundled/captioner, beam: 5, steering: {repeat_penalty: 3}}
study: {methods: [small, vlm, recast], rubric: marks, per_clip: 6, grades: benchmarks/grades}
datasets:
  msvd: {shards: 1}
