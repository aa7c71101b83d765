"""Score the documents of one annotated file against those of another."""

import dataclasses
import itertools
import logging
from collections.abc import Collection, Iterable, Mapping, Sequence

from bioner_tf.core.config import TagRule
from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import LINK, RELATE
from bioner_tf.data.alignment import align, align_documents, align_tags
from bioner_tf.data.concept_scoring import concept_labels, score_linking
from bioner_tf.data.evaluation import Evaluation, annotated_stages, evaluate
from bioner_tf.data.formats.common.records import HIDDEN_PREDICTIONS, origin_of, unmatched
from bioner_tf.data.label_matching import LabelMatch, entity_labels
from bioner_tf.data.repeated_gold import own_predictions
from bioner_tf.data.scoring import score, score_tags

logger = logging.getLogger(__name__)

# Earlier releases wrote predictions into these formats with nothing to tell them by.
_ONCE_UNMARKED = ("pubtator", "brat")
_REMEDY = "use `bioner evaluate`, or tag into another format"


def score_files(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    name: str,
    rule: TagRule,
    renames: Mapping[str, str] | None = None,
    only: Collection[str] = (),
) -> Evaluation:
    """The scores of a file's predictions. Gold annotations that a command kept in it do not count.

    Args:
        gold: the documents with the right annotations.
        predicted: the same text with predictions.
        name: that of the predicted file or folder, for messages.
        rule: how ill-formed tags count, as in `score_tags`.
        renames: new names for labels, as in `LabelMatch.of`.
        only: the labels to count, as there.
    """
    if rule != "conlleval":
        match = LabelMatch.of(gold, entity_labels(predicted), renames, only)
        tags = (
            ([*map(match.tag, right)], [*map(match.tag, found)])
            for right, found in align_tags(gold, predicted)
        )
        return Evaluation(score_tags(tags, rule), notes=match.notes)
    models = _only_predictions(gold, predicted, name)
    kinds = {each.label for document in predicted for each in document.relations}
    match = LabelMatch.of(gold, entity_labels(models or predicted), renames, only, kinds)
    gold, found = ([*map(match.document, side)] for side in (gold, models or predicted))
    entities = score([align(gold, found), (unmatched(gold), []), ([], unmatched(found))])
    scores = dataclasses.replace(_later_stages(gold, found, bool(models), match), entities=entities)
    if not (models or scores.mentions_given):
        _check_unmarked(gold, found, name)
    if not (entities.labels or scores.tables()):
        reason = (
            " ".join(scores.notes[len(match.notes) :]) or "It has nothing that the gold file has."
        )
        raise BionerError(f"has no predictions to score. {reason} Use `bioner evaluate`.", name)
    return scores


def _later_stages(
    gold: Sequence[Document], predicted: Sequence[Document], is_tagged: bool, match: LabelMatch
) -> Evaluation:
    """The scores of all but the entities, which need no pairs of documents."""
    pairs, stages, notes = own_predictions(align_documents(gold, predicted), is_tagged)
    if not pairs and annotated_stages(gold) & annotated_stages(predicted):
        notes.append(
            "Only entities are scored, since the files' documents end in different places."
        )
    if is_tagged and RELATE in stages and any(itertools.starmap(_relates_gold_mentions, pairs)):
        notes.append(
            "Some relations were found among the gold mentions that the file also holds, so "
            "these are not the scores from raw text. For those, use `bioner evaluate`."
        )
    scores = evaluate(pairs, stages, [*match.notes, *notes])
    counts = score((right.entities, found.entities) for right, found in pairs).overall
    if is_tagged or not stages or counts.f1 < 1:
        return scores
    return dataclasses.replace(
        scores,
        linking=score_linking(pairs) if LINK in stages else None,
        notes=(*scores.notes, "The mentions are not scored, since they are the gold file's."),
        mentions_given=True,
    )


def _relates_gold_mentions(gold: Document, predicted: Document) -> bool:
    """Whether a relation has an end that only a gold mention names, as after `bioner relate`."""
    ends = {end for each in predicted.relations for end in (each.first, each.second)}
    return not ends.isdisjoint(concept_labels(gold).keys() - concept_labels(predicted).keys())


def _only_predictions(
    gold: Sequence[Document], predicted: Sequence[Document], name: str
) -> list[Document] | None:
    """The documents with only a model's entities, or None if the file does not tell them apart."""
    if any(origin_of(each).mark == HIDDEN_PREDICTIONS for each in predicted):
        raise BionerError(f"lacks the predictions that overlapped its annotations; {_REMEDY}", name)
    is_apart = any(origin_of(each).predictions is not None for each in predicted)
    is_marked = any(map(_shows_tagging, predicted))
    if not (is_apart or is_marked):
        return None
    people = [_with(each, _unscored(each.entities)) for each in predicted]
    if not _holds_only_gold(people, gold):
        if is_marked:
            raise BionerError(
                f"holds predictions beside annotations that are not the gold file's; {_REMEDY}",
                name,
            )
        return None
    models = list(map(_as_predicted, predicted))
    if not is_apart:
        _check_whole(people, models, name)
    return models


def _shows_tagging(document: Document) -> bool:
    has_scores = any(each.score is not None for each in document.entities)
    return has_scores or bool(origin_of(document).mark)


def _with(document: Document, entities: Iterable[Entity]) -> Document:
    return dataclasses.replace(document, entities=tuple(entities))


def _unscored(entities: Iterable[Entity]) -> list[Entity]:
    return [each for each in entities if each.score is None]


def _as_predicted(document: Document) -> Document:
    origin = origin_of(document)
    entities = _scored(document.entities) if origin.predictions is None else origin.predictions
    source = origin._replace(unmatched=_scored(origin.unmatched))
    return dataclasses.replace(document, entities=entities, source=source)


def _scored(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    return tuple(each for each in entities if each.score is not None)


def _holds_only_gold(documents: Sequence[Document], gold: Sequence[Document]) -> bool:
    counts = score([align(gold, documents)]).overall
    return counts.exact == counts.predicted


def _check_whole(people: Sequence[Document], models: Sequence[Document], name: str) -> None:
    """Some files lack each prediction that a person had already annotated: all the right ones."""
    match = LabelMatch.of(people, entity_labels(models))
    pairs = zip(map(match.document, people), map(match.document, models), strict=True)
    agreement = score((a.entities, b.entities) for a, b in pairs)
    own, found = ({e.label for each in side for e in each.entities} for side in (people, models))
    if own & found and not agreement.overall.exact:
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
