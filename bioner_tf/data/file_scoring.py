"""Score the documents of one annotated file against those of another."""

import dataclasses
import logging
from collections.abc import Iterable, Sequence

from bioner_tf.core.config import TagRule
from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.alignment import align, align_tags
from bioner_tf.data.formats.common.records import HIDDEN_PREDICTIONS, origin_of, unmatched
from bioner_tf.data.scoring import Scores, score, score_tags

logger = logging.getLogger(__name__)

# Earlier releases wrote predictions into these formats with nothing to tell them by.
_ONCE_UNMARKED = ("pubtator", "brat")
_REMEDY = "use `bioner evaluate`, or tag into another format"


def score_files(
    gold: Sequence[Document], predicted: Sequence[Document], name: str, rule: TagRule
) -> Scores:
    """The scores of a file's predictions. Gold annotations that tagging kept in it do not count.

    Args:
        gold: the documents with the right entities.
        predicted: the same text with predictions.
        name: that of the predicted file or folder, for messages.
        rule: how ill-formed tags count, as in `score_tags`.
    """
    if rule != "conlleval":
        return score_tags(align_tags(gold, predicted), rule)
    if any(origin_of(each).mark == HIDDEN_PREDICTIONS for each in predicted):
        raise BionerError(f"lacks the predictions that overlapped its annotations; {_REMEDY}", name)
    people = [_with(each, _unscored(each.entities)) for each in predicted]
    models = [_with(each, _predictions(each)) for each in predicted]
    is_apart = any(origin_of(each).predictions is not None for each in predicted)
    is_marked = any(map(_shows_tagging, predicted))
    misplaced = unmatched(predicted)
    if not (is_apart or is_marked):
        _check_unmarked(gold, predicted, name)
    elif _holds_only_gold(people, gold):
        if not is_apart:
            _check_whole(people, models, name)
        predicted, misplaced = models, [each for each in misplaced if each.score is not None]
    elif is_marked:
        raise BionerError(
            f"holds predictions beside annotations that are not the gold file's; {_REMEDY}", name
        )
    return score([align(gold, predicted), (unmatched(gold), []), ([], misplaced)])


def _shows_tagging(document: Document) -> bool:
    has_scores = any(each.score is not None for each in document.entities)
    return has_scores or bool(origin_of(document).mark)


def _with(document: Document, entities: Iterable[Entity]) -> Document:
    return dataclasses.replace(document, entities=tuple(entities))


def _unscored(entities: Iterable[Entity]) -> list[Entity]:
    return [each for each in entities if each.score is None]


def _predictions(document: Document) -> Iterable[Entity]:
    apart = origin_of(document).predictions
    return (
        (each for each in document.entities if each.score is not None) if apart is None else apart
    )


def _holds_only_gold(documents: Sequence[Document], gold: Sequence[Document]) -> bool:
    counts = score([align(gold, documents)]).overall
    return counts.exact == counts.predicted


def _check_whole(people: Sequence[Document], models: Sequence[Document], name: str) -> None:
    """Some files lack each prediction that a person had already annotated: all the right ones."""
    agreement = score((a.entities, b.entities) for a, b in zip(people, models, strict=True))
    shares_a_label = any(each.gold and each.predicted for each in agreement.labels.values())
    if shares_a_label and not agreement.overall.exact:
        raise BionerError(
            f"is a tagged gold file that may lack the predictions which agreed with it; {_REMEDY}",
            name,
        )


def _check_unmarked(gold: Sequence[Document], predicted: Sequence[Document], name: str) -> None:
    """Entities without scores may be another tool's predictions, or a copy of the gold ones."""
    origins = [origin_of(side[0]) for side in (gold, predicted) if side]
    # CoNLL's predictions have a column of their own.
    if origins[-1].format == "conll" or origins[0].name == origins[-1].name:
        return
    counts = score([align(gold, predicted)]).overall
    if counts.recall < 1:
        return
    if counts.precision < 1 and origins[0].format == origins[-1].format in _ONCE_UNMARKED:
        raise BionerError(
            f"holds every gold entity and more, with no scores to tell predictions by; {_REMEDY}",
            name,
        )
    logger.warning(
        "%s holds every gold entity; if it is the gold file after a tagging that kept them, "
        "these are not the model's scores: use `bioner evaluate`",
        name,
    )
