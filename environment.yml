# From a checkout: conda env create -f environment.yml
name: emaflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - cxx-compiler  # pyworld builds from source
  - numba
  - numpy
  - scipy
  - pip
  - pip:
      - .  # emaflow, with Snakemake and the rest
