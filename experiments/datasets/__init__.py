"""The published corpora and vectors that experiments use."""
