"""Divide corpora into the sentences to train on and those to validate on."""

import bisect
import dataclasses
import functools
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Entity, Sentence
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import UNREACHABLE
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.training.sampling import hold_out
from bioner_tf.training.sentences import cut_documents

logger = logging.getLogger(__name__)

# A batch is padded to its longest sentence. No real sentence comes near this length.
MAX_TRAINING_TOKENS = 2_000
# Where a file marks no documents, runs of up to this many sentences are held out in their place.
_BLOCK_SENTENCES = 50


@dataclass(frozen=True)
class Examples:
    """The sentences of one run.

    Args:
        train: those to learn from.
        validation: those that choose the epoch and fit the calibration.
        unreachable: validation entities that no tags can hold. They count against recall.
    """

    train: Sequence[Sentence]
    validation: Sequence[Sentence]
    unreachable: Sequence[Entity] = ()

    @functools.cached_property
    def unmarked_train(self) -> Sequence[Sentence]:
        """The training sentences without their join marks."""
        return _without_marks(self.train)

    @property
    def has_marks(self) -> bool:
        """Whether any training sentence has a join mark."""
        return any(any(sentence.marks) for sentence in self.train)

    def count_tokens(self) -> Counter[str]:
        """How often each token occurs, in training and validation together."""
        return Counter(token for s in (*self.train, *self.validation) for token in s.tokens)


@dataclass(frozen=True)
class _Group:
    """Sentences that stay on one side of the split."""

    sentences: list[Sentence]
    unreachable: list[Entity]
    ends: Sequence[int] = ()  # of each sentence in its document's text


def prepare_examples(
    corpora: Sequence[Corpus],
    validation: Corpus | None,
    config: TrainConfig,
    splits_tokens: bool = False,
) -> Examples:
    """Tokenise the corpora and divide them.

    Args:
        corpora: those to train on.
        validation: without it, the config's share of each corpus is held out.
        config: says how to cut and divide.
        splits_tokens: cut a corpus's own tokens further, as running text is cut.
    """
    are_several = len(corpora) > 1
    kept: list[_Group] = []
    held: list[_Group] = []
    for corpus in corpora:
        groups = _groups(corpus, config, splits_tokens, are_several, "training")
        if validation is None and not corpus.soft:
            groups, own = _divided(groups, config)
            held += own
        kept += groups
    if validation is not None:
        certain = dataclasses.replace(validation, soft=False)
        held = _groups(certain, config, splits_tokens, are_several, "validation")
    elif not held:
        raise BionerError("a teacher's probabilities cannot validate a model; give --dev")

    train, held_out = _join(kept), _join(held)
    for name, part in (("training", train), ("validation", held_out)):
        if not _labels(part):
            raise BionerError(f"the {name} sentences hold no entity; give more annotated text")
    if untaught := sorted(_labels(held_out) - _labels(train)):
        logger.warning("only validation has the labels %s, so none is learnt", ", ".join(untaught))
    labels = _labels(train) | _labels(held_out)
    _check_stated_labels([*corpora, *filter(None, [validation])], labels)
    examples = Examples(
        _simplify_labels(_mark_unmarked(train.sentences, labels), labels),
        _simplify_labels(held_out.sentences, labels),
        held_out.unreachable,
    )
    if examples.has_marks:
        return examples
    # A model that learns no marks is shown none when it tags.
    return dataclasses.replace(examples, validation=_without_marks(examples.validation))


def _groups(
    corpus: Corpus, config: TrainConfig, splits_tokens: bool, are_several: bool, name: str
) -> list[_Group]:
    """Tokenise a corpus, into a group for each document.

    Args:
        corpus: the one to cut.
        config: says how to cut.
        splits_tokens: cut its own tokens further.
        are_several: there are other corpora, so by default it marks only the labels that it has.
        name: "training" or "validation", for messages.
    """
    documents = list(corpus.documents)
    present = frozenset(entity.label for document in documents for entity in document.entities)
    labels = present if are_several else None
    if corpus.labels is not None:
        labels = frozenset(corpus.labels)
        if present and not labels & present:
            raise BionerError(
                f"a {name} corpus has none of its stated labels; choose from {sorted(present)}"
            )
        documents = [
            dataclasses.replace(d, entities=tuple(e for e in d.entities if e.label in labels))
            for d in documents
        ]
    groups, unreachable = [], 0
    for document, sentences, lost in cut_documents(documents, config, splits_tokens, corpus.soft):
        if any(len(sentence.tokens) > MAX_TRAINING_TOKENS for sentence in sentences):
            raise BionerError(
                f"{name} document {document.id} has a sentence of over {MAX_TRAINING_TOKENS:,} "
                "tokens; put an empty line after each sentence"
            )
        if sentences:
            ends = [offsets[-1][1] for offsets in document.sentences or ()]
            lost = [entity for entity in lost if labels is None or entity.label in labels]
            # The reader has already warned of those that do not match their text.
            unreachable += len(set(lost).difference(unmatched([document])))
            groups.append(_Group([s._replace(labels=labels) for s in sentences], lost, ends))
    if not groups:
        raise BionerError(f"the {name} corpus is empty; give a file of annotated text")
    if labels is not None and not labels:
        raise BionerError(
            f"a {name} corpus has no entity, so it would count for nothing; "
            "state the types that it is free of, as in Corpus(documents, labels=[...])"
        )
    if unreachable:
        logger.warning(UNREACHABLE, unreachable, sum(len(d.entities) for d in documents), name)
    return groups


def _divided(groups: list[_Group], config: TrainConfig) -> tuple[list[_Group], list[_Group]]:
    """One corpus's groups for training, and those for validation."""
    if config.split_by == "sentences":
        groups = [single for group in groups for single in _by_sentence(group)]
    elif len(groups) == 1 or all(len(group.sentences) == 1 for group in groups):
        groups = _blocks([single for group in groups for single in _by_sentence(group)])
    if len(groups) < 2:
        raise BionerError("one sentence cannot be split for validation; add more, or give --dev")
    return hold_out(groups, config.validation_share)


def _by_sentence(group: _Group) -> list[_Group]:
    singles = [_Group([sentence], []) for sentence in group.sentences]
    for entity in group.unreachable:
        row = bisect.bisect_right(group.ends, entity.start, hi=len(singles) - 1)
        singles[row].unreachable.append(entity)
    return singles


def _blocks(singles: list[_Group]) -> list[_Group]:
    size = max(1, min(_BLOCK_SENTENCES, len(singles) // _BLOCK_SENTENCES))
    return [_join(singles[start : start + size]) for start in range(0, len(singles), size)]


def _join(groups: list[_Group]) -> _Group:
    return _Group(
        [sentence for group in groups for sentence in group.sentences],
        [entity for group in groups for entity in group.unreachable],
    )


def _labels(group: _Group) -> set[str]:
    return {span.label for sentence in group.sentences for span in sentence.spans}


def _check_stated_labels(corpora: Sequence[Corpus], labels: set[str]) -> None:
    """A misspelt label would leave all the entities of the right one out."""
    stated = {label for corpus in corpora for label in corpus.labels or ()}
    if unknown := sorted(stated - labels):
        raise BionerError(
            f"no corpus has an entity to learn of the stated labels {unknown}; "
            "check their spelling, or leave them out"
        )


def _mark_unmarked(sentences: list[Sentence], labels: set[str]) -> list[Sentence]:
    """Let every sentence mark those of the model's `labels` that none does.

    Only validation has such a label. If training left it open everywhere, nothing would tell the
    model not to predict it.
    """
    marked = {sentence.labels for sentence in sentences}
    unmarked = labels.difference(*(labels if each is None else each for each in marked))
    if not unmarked:
        return sentences
    return [s._replace(labels=frozenset(unmarked.union(s.labels or ()))) for s in sentences]


def _simplify_labels(sentences: list[Sentence], labels: set[str]) -> list[Sentence]:
    """A sentence that marks all the model's `labels` gets None for them, which trains quicker."""
    return [s._replace(labels=None) if s.labels and s.labels >= labels else s for s in sentences]


def _without_marks(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [sentence._replace(marks=()) for sentence in sentences]
