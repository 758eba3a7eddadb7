# The papers' sizes and settings. It needs a GPU.

parser: stanza
tagger: nltk
vectors: glove
threads: 8

datasets:
  activitynet:
    features: {vct: c3d}

smcg:
  features: irv2
  beam: 1
  model: {width: 512, syntax_embedding_width: 256, attention_width: 256, modulation_width: 64, dropout: 0.5}
  training: {optimiser: adam, learning_rate: 1.0e-4, batch_size: 64, epochs: 85}

vct:
  features: irv2-c3d
  beam: 5
  model: {width: 512, dropout: 0.1}
  training: {optimiser: rmsprop, learning_rate: 1.0e-4, batch_size: 64, epochs: 30}

# Not from the papers. It has SMCG's features, width and search, so that the two rows compare.
scaffold:
  features: irv2
  beam: 1
  model: {width: 512}
  training: {learning_rate: 1.0e-3, schedule: decay, epochs: 10, batch_size: 64}
