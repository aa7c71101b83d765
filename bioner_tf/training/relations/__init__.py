"""Train a relation head on a finished model, whose encoder stays as it is."""
