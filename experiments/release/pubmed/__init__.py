"""The recipe of the bundled `pubmed` model's network."""
