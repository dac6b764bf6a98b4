"""A trained model of either kind, its file, and prediction from it."""
