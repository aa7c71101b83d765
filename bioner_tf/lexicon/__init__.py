"""Vocabularies of concepts: reading them, storing them, and finding the concept of a name."""

from bioner_tf.lexicon.folder import locate, version_of

__all__ = ["locate", "version_of"]
