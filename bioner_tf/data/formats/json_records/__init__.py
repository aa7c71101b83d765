"""A JSON object for each document: our own JSONL, and the annotation tools' shapes."""
