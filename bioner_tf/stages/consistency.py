"""Makes a document's entities agree: with their repeats, their abbreviations and their brackets.

`agreement/mending.py` mends brackets, and then `agreement/voting.py` settles each string.
"""

import dataclasses

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.stages.agreement.borders import Borders
from bioner_tf.stages.agreement.mending import mended
from bioner_tf.stages.agreement.odds import Judge, learnt_judge
from bioner_tf.stages.agreement.voting import Vote
from bioner_tf.text.brackets import BRACKET


def make_consistent(documents: list[Document]) -> list[Document]:
    """The stage that adds, relabels and drops entities until they agree within each document.

    Args:
        documents: with a model's entities, and with their abbreviations if those are to count.
    """
    judge = learnt_judge()
    return [consistent(document, judge) for document in documents]


def consistent(document: Document, judge: Judge) -> Document:
    """One document afterwards. Entities stay in order and apart.

    Args:
        document: if it has a person's annotations, which have no score, it stays as it is.
        judge: gives a disputed place its score.
    """
    entities = list(document.entities)
    if not entities or any(entity.score is None for entity in entities):
        return document
    borders = Borders(document)
    visible = borders.visible
    definitions = [(each.short, each.long) for each in document.abbreviations]
    if is_changed := visible.text != document.text:
        definitions = [(visible.span(*short), visible.span(*long)) for short, long in definitions]
        entities = [_moved(e, visible.span(e.start, e.end), visible.text) for e in entities]
    if BRACKET.search("".join([entity.text for entity in entities])):
        entities = mended(entities, borders, {short[0]: long[0] for short, long in definitions})
    entities = Vote(entities, borders, definitions, judge).entities()
    if is_changed:
        entities = [_moved(e, visible.original(e.start, e.end), document.text) for e in entities]
    return dataclasses.replace(document, entities=tuple(entities))


def _moved(entity: Entity, span: Offsets, text: str) -> Entity:
    return dataclasses.replace(entity, start=span[0], end=span[1], text=text[slice(*span)])
