# Real data without a GPU: a small backbone, half the widths, and a few passes at a high learning rate.

parser: bundled
tagger: parser
vectors: auto
threads: 1 # two jobs of one thread do more than one job of two

smcg:
  features: resnet18
  beam: 3
  model: {width: 256, syntax_embedding_width: 64, attention_width: 64, modulation_width: 32, dropout: 0.2}
  training: {optimiser: adam, learning_rate: 2.0e-3, schedule: decay, epochs: 3, min_word_count: 3}

vct:
  features: resnet18
  beam: 5
  model: {width: 256, dropout: 0.1}
  training: {optimiser: rmsprop, learning_rate: 5.0e-4, schedule: decay, epochs: 3, min_word_count: 3}
