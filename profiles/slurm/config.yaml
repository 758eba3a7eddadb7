# For a SLURM cluster: see docs/clusters.md. The sizes suit the `paper` preset on the papers' datasets.
executor: slurm
jobs: 64
local-cores: 4 # short jobs run where Snakemake does
rerun-incomplete: true
scheduler: greedy
latency-wait: 60 # a shared file system may be slow to show a job's outputs
retries: 1 # extraction and training go on from where a job that ran out of time had got to

# The most cards to hold at once. Each job that can use a card asks for one, unless `device` is cpu.
resources:
  gpu: 16

# Run times are in minutes.
default-resources:
  mem_mb: 4000
  runtime: 60
set-resources:
  extract: {mem_mb: 12000, runtime: 120}
  extract_local: {mem_mb: 12000, runtime: 120}
  draft: {mem_mb: 12000, runtime: 240}
  pack: {mem_mb: 4000, runtime: 120}
  parse_captions: {mem_mb: 8000, runtime: 240}
  parse_exemplars: {mem_mb: 8000, runtime: 480}
  parse_predictions: {mem_mb: 8000, runtime: 480}
  train: {mem_mb: 12000, runtime: 1440}
  predict: {mem_mb: 8000, runtime: 120}
  fluency: {mem_mb: 8000, runtime: 120}
  judge_predictions: {mem_mb: 8000, runtime: 480}
  similarity: {mem_mb: 8000, runtime: 120}
  score: {mem_mb: 8000, runtime: 240}
  previews: {mem_mb: 8000, runtime: 240}
  train_tagger: {mem_mb: 4000, runtime: 120}
  train_parser: {mem_mb: 4000, runtime: 120}
