"""Train GloVe word vectors (Pennington, Socher and Manning, 2014)."""
