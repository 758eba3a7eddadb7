# Real data without a GPU: a small backbone, under half the widths, and two passes at a high learning rate.

parser: bundled
tagger: parser
vectors: auto
fluency_clips: 200 # a language model is slow on a CPU
save_every: 60 # these models are small
threads: 1 # two jobs of one thread do more than one job of two

smcg:
  features: resnet18
  beam: 3
  model:
    width: 192
    syntax_embedding_width: 64
    attention_width: 64
    modulation_width: 32
    dropout: 0.1
    syntax_weight: 0.1 # at the paper's 4 this term drowns the caption's, and a short run ends before that passes
  training: {optimiser: adam, learning_rate: 3.0e-3, schedule: decay, epochs: 2, batch_size: 48, min_word_count: 4}

vct:
  features: resnet18
  beam: 5
  model: {width: 192, dropout: 0.1}
  training: {optimiser: rmsprop, learning_rate: 7.0e-4, schedule: decay, epochs: 2, min_word_count: 4}

scaffold:
  features: resnet18
  beam: 3
  model: {width: 256}
  training: {learning_rate: 2.0e-3, schedule: decay, epochs: 5, batch_size: 64, min_word_count: 4}
