"""Give one name to a type of entity that the corpora, or the parent model, call differently."""

import dataclasses
import itertools
import logging
from collections.abc import Collection, Mapping, Sequence

from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.labels import PUBMED_LABELS, pubmed_label
from bioner_tf.data.label_matching import LabelMatch, entity_labels

logger = logging.getLogger(__name__)


def with_common_labels(
    corpora: Sequence[Corpus], renames: Mapping[str, str], inherited: Collection[str]
) -> list[Corpus]:
    """The corpora under the user's names, and under `pubmed`'s where they would else disagree.

    One corpus keeps its own names, and so do several that agree.

    Args:
        corpora: those to train and to validate on.
        renames: the user's new name for labels of entities or of relations.
        inherited: the labels of the model to fine-tune. Its names come before `pubmed`'s.
    """
    documents = [list(corpus.documents) for corpus in corpora]
    stated = [entity_labels(own) for own in documents]
    kinds = {r.label for own in documents for document in own for r in document.relations}
    if unknown := sorted(renames.keys() - kinds.union(*stated)):
        known = sorted(kinds.union(*stated))
        raise BionerError(f"no corpus has the labels {unknown} to map; choose from {known!r:.300}")
    common = _common_names([{renames.get(e, e) for e in own} for own in stated], set(inherited))
    common = {old: new for old, new in common.items() if old not in {*renames, *renames.values()}}
    if common:
        changes = ", ".join(f"{old} as {new}" for old, new in sorted(common.items()))
        logger.info("reading %s; to keep a label, map it to itself with --map", changes)
    match = LabelMatch({**common, **renames})

    def renamed(corpus: Corpus, own: list[Document]) -> Corpus:
        labels = corpus.labels and [match.renames.get(label, label) for label in corpus.labels]
        return dataclasses.replace(corpus, documents=list(map(match.document, own)), labels=labels)

    return list(map(renamed, corpora, documents, strict=True))


def _common_names(sides: Sequence[set[str]], inherited: set[str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for name in PUBMED_LABELS:
        parents, *others = ({e for e in s if pubmed_label(e) == name} for s in (inherited, *sides))
        spellings = list(filter(None, (parents, *others)))
        # A side that has both SNP and Variant means different things by them.
        is_plain = all(own == {name} or name not in own for own in spellings)
        if is_plain and any(a.isdisjoint(b) for a, b in itertools.combinations(spellings, 2)):
            new = min(parents) if len(parents) == 1 else name
            renames |= {old: new for own in others for old in own if old != new}
    return renames
