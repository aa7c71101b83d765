"""The names that a model learnt from its training corpora."""

PART = "names.json.gz"
