"""The formats of annotated corpora: PubTator, BioC, brat and CoNLL."""
