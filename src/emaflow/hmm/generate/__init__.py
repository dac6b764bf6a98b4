"""From a model and an input to a trajectory."""
