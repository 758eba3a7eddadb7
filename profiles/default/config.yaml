# Snakemake reads this by itself. Flags on the command line override it.
cores: all
rerun-incomplete: true # what a killed job left behind is redone, never trusted
scheduler: greedy # the default solves an integer program at each step, which takes longer than a short job
