"""What `pubmed` learns about names: `python -m experiments.release.names`."""
