# From a checkout: conda env create -f environment.yml
name: emaflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - pyworld  # PyPI has only its source for Linux and macOS, which needs a compiler
  - numba
  - numpy
  - scipy
  - pip
  - pip:
      - .  # emaflow, with Snakemake and the rest
