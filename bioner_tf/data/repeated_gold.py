"""Tell a file's predicted identifiers, abbreviations and relations from a copy of the gold ones.

A command keeps what its input had. Entities and relations that it predicts have scores, but
identifiers, abbreviations and other tools' relations have none.
"""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from bioner_tf.core.concepts import is_identifier
from bioner_tf.core.documents import Document
from bioner_tf.core.stage_names import ABBREVIATIONS, LINK, RELATE
from bioner_tf.data.concept_scoring import score_abbreviations, score_relations
from bioner_tf.data.evaluation import annotated_stages

type _Pairs = Sequence[tuple[Document, Document]]

_REPEATED = {
    ABBREVIATIONS: "The abbreviations are not scored, since all of the gold file's are among them.",
    LINK: "The identifiers are not scored, since they are the gold file's.",
    RELATE: "The relations are not scored, since they have no scores and repeat the gold file's.",
}


def own_predictions(pairs: _Pairs, is_tagged: bool) -> tuple[_Pairs, set[str], list[str]]:
    """The pairs without copied relations, the stages whose results are predictions, and notes.

    Args:
        pairs: each gold document, and the same text as the predicted file has it.
        is_tagged: whether its entities are marked as a model's.
    """
    in_both = annotated_stages([gold for gold, _ in pairs])
    in_both &= annotated_stages([predicted for _, predicted in pairs])
    has_scores = any(each.score is not None for _, own in pairs for each in own.relations)
    is_copy = {
        ABBREVIATIONS: score_abbreviations(pairs).recall == 1,
        LINK: not is_tagged and _repeats_identifiers(pairs),
        RELATE: not has_scores and (is_tagged or _repeats_relations(pairs)),
    }
    if has_scores:
        pairs = [(gold, _with_scored_relations(predicted)) for gold, predicted in pairs]
    notes = [note for stage, note in _REPEATED.items() if stage in in_both and is_copy[stage]]
    return pairs, {stage for stage in in_both if not is_copy[stage]}, notes


def _with_scored_relations(document: Document) -> Document:
    relations = tuple(each for each in document.relations if each.score is not None)
    return dataclasses.replace(document, relations=relations)


def _repeats_identifiers(pairs: _Pairs) -> bool:
    """Whether each mention has the gold one's. A format may have lost those without a prefix."""
    return all(_identified(gold) == _identified(predicted) for gold, predicted in pairs)


def _identified(document: Document) -> set[tuple[object, str]]:
    ids = ((each.identity, curie) for each in document.entities for curie in each.ids)
    return {(mention, curie) for mention, curie in ids if is_identifier(curie)}


def _repeats_relations(pairs: _Pairs) -> bool:
    """A format may have lost some, and linking anew may have changed their ends."""
    counts = score_relations(pairs).typed
    return 1 in (counts.precision, counts.recall) or all(
        Counter(each.label for each in gold.relations) == Counter(e.label for e in own.relations)
        for gold, own in pairs
    )
