"""Readers of vocabularies: a module for each format. `reading.py` tells the formats apart."""
