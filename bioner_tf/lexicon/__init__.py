"""Vocabularies of concepts: reading them, storing them, and finding the concept of a name."""

from bioner_tf.lexicon.folder import locate, version_of

NO_LEXICON = (
    "no lexicon, so only learnt names are linked; `bioner lexicon` adds MeSH, NCBI Gene and more"
)

__all__ = ["NO_LEXICON", "locate", "version_of"]
