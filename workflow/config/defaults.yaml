# A preset is laid over this file, and your own config over that. docs/configuration.md has every key.

preset: paper
data: resources
seeds: [0]
allow_missing: false
device: auto
save_every: 900

exemplars:
  corpus: exemplars
  min_words: 8
  max_words: 30
  per_clip: 20
  seed: 0

datasets:
  demo:
    label: the demo
    shards: 2
    frames: 4
    methods: [exemplar, caption, concat, smcg-all-rec, scaffold]
  msrvtt:
    label: MSR-VTT
    source: {form: msrvtt}
    shards: 32
  msrvtt-1ka:
    label: MSR-VTT 1k-A
    part_of: msrvtt
    test_ids: msrvtt-1ka/MSRVTT_JSFUSION_test.csv
    shards: 8
  msvd:
    label: MSVD
    source: {form: msvd}
    shards: 8
    methods: [convcap, vct] # only the VCT paper uses MSVD
  activitynet:
    label: ActivityNet Captions
    source: {form: activitynet, val_share: 0.05}
    shards: 256
    frames: 100
    max_missing: 0.15 # many of its videos have left YouTube

backbones:
  irv2: {name: inception_resnet_v2.tf_in1k, local_layer: mixed_7a}
  inception-v4: {name: inception_v4.tf_in1k, local_layer: features.18}
  resnet152: {name: resnet152.tv_in1k, local_layer: layer4.1}
  resnet18: {name: resnet18.a1_in1k}
  resnet18-small: {name: resnet18.a1_in1k, size: 128}
  c3d: {kind: c3d}
  c3d-pooled: {kind: c3d, pool: true}
  siglip: {kind: hub, name: google/siglip-base-patch16-224, fps: 1}

feature_sets:
  irv2: {frames: irv2}
  irv2-c3d: {frames: irv2, motion: c3d}
  inception-v4: {frames: inception-v4}
  resnet152: {frames: resnet152}
  resnet152-c3d: {frames: resnet152, motion: c3d}
  c3d: {frames: c3d-pooled, motion: lstm, local: self-attention}
  resnet18: {frames: resnet18}
  resnet18-small: {frames: resnet18-small}
  siglip: {frames: siglip, local: self-attention}

# A method is its family's section of the config, such as `smcg` in a preset, with these changes.
method_settings:
  exemplar: {family: exemplar}
  caption: {family: smcg, model: {control: none, video_weight: 0, syntax_weight: 0}}
  concat: {family: smcg, model: {control: concatenate, video_weight: 0, syntax_weight: 0}}
  smcg: {family: smcg, model: {video_weight: 0, syntax_weight: 0}}
  smcg-video-rec: {family: smcg, model: {syntax_weight: 0}}
  smcg-syntax-rec: {family: smcg, model: {video_weight: 0}}
  smcg-all-rec: {family: smcg}
  # A batch of one length would tell batch normalisation the length, which at test time nothing does.
  smcg-bn: {family: smcg, model: {normalisation: batch}, training: {length_buckets: false}}
  smcg-pos: {family: smcg, model: {syntax: tags}}
  convcap: {family: vct, model: {words_from: convcap, tagging: false}}
  vct: {family: vct}
  vct-no-mixture: {family: vct, model: {words_from: softmax}}
  vct-no-tagging: {family: vct, model: {tagging: false}}
  vct-no-diversity: {family: vct, model: {diversity_weight: 0}}
  scaffold: {family: scaffold}
  scaffold-no-repeats: {family: scaffold, steering: {repeat_penalty: 3}}
  vlm: {family: vlm}
  vlm-prompted: {family: vlm, prompted: true}
  recast: {family: recast, drafts: vlm}
