"""What `pubmed` learns about names. `python -m experiments.linking --learn` rebuilds it."""
