# Ben Youssef, Badin, Bailly and Heracleous (2009), "Acoustic-to-articulatory inversion using speech
# recognition and trajectory formation based on phoneme hidden Markov models".
#   snakemake --cores N --configfile config/benyoussef2009.yaml --config 'corpus={root: FOLDER}'

split: {kind: fraction, test_fraction: 0.3333}

run:
  # 1 - 1
  - audio-no-ctx-closed
  - audio-l-ctx-closed
  - audio-ctx-r-closed
  - audio-l-ctx-r-closed
  # 2/3 - 1/3
  - audio-no-ctx
  - audio-l-ctx-seen
  - audio-ctx-r-seen
  - audio-l-ctx-r-seen
  # 2/3 - 1/3, with inheritance
  - audio-l-ctx
  - audio-ctx-r
  - audio-l-ctx-r
  - audio-ctx-r-states
  # 1 - 1, from the original labels
  - labels-no-ctx-closed
  - labels-l-ctx-closed
  - labels-ctx-r-closed
  - labels-l-ctx-r-closed
  # 2/3 - 1/3, from the original labels
  - labels-no-ctx
  - labels-l-ctx
  - labels-ctx-r
  - labels-l-ctx-r
