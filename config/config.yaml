# The defaults of every run. Edit them here, or override any with --configfile.
# docs/running.md explains each key; relative paths start from where the command is run.

corpus:
  root: null  # null runs the packaged demo corpus

out: results
force: false  # true lets it be a folder that belongs to another corpus

# Names from conditions.yaml. null is text-best, both-best and audio-best; for the demo, their -light twins.
run: null

# Leave out the conditions that the corpus cannot support, instead of refusing to start.
skip_unsupported: false

engine: auto  # auto, hts or builtin
hts:
  bin_dir: null

split:
  kind: list

# Shares of the training set on which to train each condition again, such as [0.25, 0.5].
learning_curve: []

# Test recordings on which audio systems are also tried with simulated noise, reverberation and a narrow band.
degraded_recordings: 8

# Jobs per pass of re-estimation. The slurm profile raises it.
shards: 1

text: {}
training: {}
