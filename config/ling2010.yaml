# Ling, Richmond and Yamagishi (2010), "An analysis of HMM-based prediction of articulatory movements".
#   snakemake --cores N --configfile config/ling2010.yaml --config 'corpus={root: FOLDER}'

run:
  # Figs. 2 and 3
  - text-mono
  - text-quin
  - text-full
  - text-mono-natural
  - text-quin-natural
  - text-full-natural
  # Figs. 4 to 6
  - both-mono
  - both-mono-8-rounds
  - both-quin
  - both-quin-sc
  - both-full
  - both-full-sc
  - both-quin-glb
  - both-quin-reg
  # Fig. 9
  - audio-mono-asrmono
  - audio-quin-asrmono
  - audio-quin-reg-asrmono
  - audio-mono
  - audio-quin
  - audio-quin-reg
