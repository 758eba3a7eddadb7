# The table of docs/results.md: models trained on MSR-VTT stills and tested on the whole clips of 1k-A.

preset: cpu
parser: general
allow_missing: true
treebank: treebank/train.mrg

datasets:
  msrvtt: {shards: 8}

backbones:
  siglip: {fps: 0.125}

smcg:
  features: siglip
  beam: 1
  model: {syntax_weight: 4} # the paper's
  training: {epochs: 3, learning_rate: 2.0e-3}
scaffold:
  features: siglip
  beam: 1
  training: {epochs: 1}
vct:
  features: siglip
  training: {epochs: 1}

method_settings:
  vlm-prompted: {clips: 10}
  lstm: {family: predictions, path: predictions/msrvtt_lstm.json}

methods: [exemplar, caption, concat, smcg, smcg-all-rec, scaffold, vct, vlm, recast, vlm-prompted, lstm]
