"""From a corpus and a condition to a model, predictions and scores, in memory."""
