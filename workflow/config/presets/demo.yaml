# The demo dataset always runs with this preset, whatever `preset` says.

parser: bundled
tagger: parser
vectors: hub
threads: 1

smcg:
  features: resnet18-small
  beam: 3
  model:
    width: 64
    syntax_embedding_width: 32
    attention_width: 32
    modulation_width: 16
    dropout: 0.1
    syntax_weight: 0.1
  training:
    learning_rate: 6.0e-3
    schedule: decay
    epochs: 4
    batch_size: 32
    captions_together: 1
    length_buckets: false # with so few forms a bucket would hold just one, and teach nothing about telling them apart

vct:
  features: resnet18-small
  beam: 3
  model: {width: 64, dropout: 0.1}
  training:
    {optimiser: rmsprop, learning_rate: 2.0e-3, schedule: decay, epochs: 4, batch_size: 32, captions_together: 1}

scaffold:
  features: resnet18-small
  beam: 3
  model: {width: 64, dropout: 0.1, frame_dropout: 0.1}
  training: {learning_rate: 6.0e-3, schedule: decay, epochs: 4, batch_size: 32, captions_together: 1}
