"""The `-best` systems: ensembles of small convolutional networks."""
