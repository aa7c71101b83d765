"""Makes a document's entities agree with each other."""

import dataclasses

from bioner_tf.core.documents import Document


def make_consistent(documents: list[Document]) -> list[Document]:
    """The stage that drops each entity with an unbalanced bracket.

    Args:
        documents: with a model's entities, and their abbreviations.
    """
    return [
        dataclasses.replace(
            d, entities=tuple(e for e in d.entities if e.text.count("(") == e.text.count(")"))
        )
        for d in documents
    ]
