"""Bring a corpus's labels and a model's into one set, so that the two can be compared."""

import dataclasses
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.core.labels import BIORED_RELATIONS, NCBI_DISEASE_LABELS, PUBMED_LABELS, pubmed_label
from bioner_tf.data.concept_scoring import concept_labels
from bioner_tf.data.formats.common.records import origin_of, unmatched
from bioner_tf.data.tags import OUTSIDE, parse_tag

logger = logging.getLogger(__name__)

# BC5CDR's one relation, "the chemical induces the disease", in BioRED's terms.
_BC5CDR_RELATION = {"Positive_Correlation": "CID"}


@dataclass(frozen=True)
class LabelMatch:
    """What becomes of each label, on both sides, before scoring.

    Args:
        renames: the new name of each label that changes. It may name relations' labels too.
        left_out: the entities' labels that do not count, by their new names.
        notes: sentences that tell the reader of the scores about both.
    """

    renames: Mapping[str, str] = dataclasses.field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        gold: Sequence[Document],
        predicted: Iterable[str],
        renames: Mapping[str, str] | None = None,
        only: Collection[str] = (),
        relation_labels: Iterable[str] = (),
    ) -> Self:
        """The user's wishes, completed with what we know of the common corpora.

        Args:
            gold: the documents with the right entities.
            predicted: the labels of the model, or of its predictions.
            renames: the user's new names, which come before ours.
            only: the labels to count, by their old or new names. Empty for our own choice.
            relation_labels: those of the model's relations, or of the predicted ones.
        """
        stated = entity_labels(gold), set(predicted)
        renames = _with_common_names(renames or {}, *stated)
        right, found = ({renames.get(label, label) for label in side} for side in stated)
        relations = (each.label for document in gold for each in document.relations)
        unused = renames.keys() - set().union(*stated, relations, relation_labels)
        if unused:
            logger.warning("neither side has %s to rename", _listed(unused, "or"))
        notes = _rename_notes({old: new for old, new in renames.items() if old not in unused})
        left_out: set[str] = set()
        if only:
            left_out = (right | found) - {_named(each, renames, right | found) for each in only}
            notes += [f"Left out {_listed(left_out)}."] if left_out else []
        elif not right:
            left_out = found
            notes.append("The gold file has no entities, so none are scored.")
        elif (unmarked := found - right) and found <= set(PUBMED_LABELS):
            if corpus := _narrow_corpus(stated[0]):
                left_out = unmarked
                notes.append(f"Left out {_listed(unmarked)}: a corpus like {corpus} marks none.")
            elif shared := right & found:
                notes.append(
                    f"The gold file has no {_listed(unmarked, 'or')}, so such predictions are "
                    f"spurious. To leave them out, give --labels {','.join(sorted(shared))}"
                )
        return cls(renames, frozenset(left_out), tuple(notes))

    def label(self, label: str) -> str | None:
        """What an entity's `label` becomes, or None if it does not count."""
        label = self.renames.get(label, label)
        return None if label in self.left_out else label

    def tag(self, tag: str) -> str:
        """What a token's `tag`, such as "B-DNA", becomes."""
        old = parse_tag(tag)[1]
        return tag.removesuffix(old) + new if (new := self.label(old)) else OUTSIDE

    def entities(self, entities: Iterable[Entity]) -> tuple[Entity, ...]:
        """Those of the `entities` that count, under their new labels."""
        labelled = ((each, self.label(each.label)) for each in entities)
        return tuple(dataclasses.replace(each, label=label) for each, label in labelled if label)

    def document(self, document: Document) -> Document:
        """A `document` under the new labels, without what is left out or is related to that."""
        if not (self.renames or self.left_out):
            return document
        gone = {key for key, label in concept_labels(document).items() if not self.label(label)}
        relations = tuple(
            dataclasses.replace(each, label=self.renames.get(each.label, each.label))
            for each in document.relations
            if gone.isdisjoint((each.first, each.second))
        )
        source = origin_of(document)._replace(unmatched=self.entities(unmatched([document])))
        return dataclasses.replace(
            document, entities=self.entities(document.entities), relations=relations, source=source
        )


def entity_labels(documents: Sequence[Document]) -> set[str]:
    """The labels of all the annotations of some documents.

    Args:
        documents: as they were read, or tagged.
    """
    entities = [entity for document in documents for entity in document.entities]
    return {entity.label for entity in (*entities, *unmatched(documents))}


def comparable_relations(
    pairs: Sequence[tuple[Document, Document]],
) -> tuple[Sequence[tuple[Document, Document]], list[str]]:
    """The pairs with only those of BioRED's kinds of relation that another corpus can judge.

    Notes that say what was renamed or left out come with them.

    Args:
        pairs: each gold document, and the same text with predictions.
    """
    right, found = ({r.label for pair in pairs for r in pair[side].relations} for side in (0, 1))
    if not right.isdisjoint(BIORED_RELATIONS) or found.isdisjoint(BIORED_RELATIONS):
        return pairs, []
    renames = _BC5CDR_RELATION if right == {"CID"} and "CID" not in found else {}
    has_common_labels = bool(renames or right & found)
    kinds = {kind for gold, _ in pairs for _, kind in _with_kinds(gold)}

    def comparable(document: Document) -> Document:
        relations = (
            dataclasses.replace(each, label=label)
            for each, kind in _with_kinds(document)
            if kind in kinds
            and ((label := renames.get(each.label, each.label)) in right or not has_common_labels)
        )
        return dataclasses.replace(document, relations=tuple(relations))

    counted = f"{_listed(right)} relations" if has_common_labels else "relations"
    between = _listed("–".join(kind) for kind in kinds if all(kind))
    notes = [
        *_rename_notes(renames),
        f"Counted only the gold file's kinds of {counted}: {between}.",
    ]
    return [(gold, comparable(predicted)) for gold, predicted in pairs], notes


def _with_kinds(document: Document) -> Iterable[tuple[Relation, tuple[str, ...]]]:
    """Each relation with the labels of its two ends."""
    labels = concept_labels(document)
    for each in document.relations:
        yield each, tuple(sorted(labels.get(end, "") for end in (each.first, each.second)))


def _with_common_names(renames: Mapping[str, str], *sides: set[str]) -> dict[str, str]:
    """Add `pubmed`'s names, if one side uses such a name for what the other calls differently."""
    first, second = ({renames.get(label, label) for label in side} for side in sides)
    # A side that has both names, such as SNP and Variant, means different things by them.
    ours = [
        {label: name for label in side if (name := pubmed_label(label)) not in side}
        for side in (first, second)
    ]
    if not (second.intersection(ours[0].values()) or first.intersection(ours[1].values())):
        return dict(renames)
    common = {old: new for own in ours for old, new in own.items() if old not in renames}
    return common | {old: common.get(new, new) for old, new in renames.items()}


def _narrow_corpus(labels: set[str]) -> str | None:
    """The corpus that these labels come from, if it is known to mark only some of the six types."""
    if labels & NCBI_DISEASE_LABELS and set(map(pubmed_label, labels)) == {"Disease"}:
        return "NCBI-disease"
    if labels == {"Chemical", "Disease"}:
        return "BC5CDR"
    if "CHEMICAL" in labels and set(map(pubmed_label, labels)) == {"Chemical", "Gene"}:
        return "DrugProt"
    return None


def _named(name: str, renames: Mapping[str, str], labels: set[str]) -> str:
    """The label that a user means by an old or a new name, in any letter case."""
    names = {old: new for old, new in renames.items() if new in labels} | {e: e for e in labels}
    if label := names.get(name) or {e.lower(): new for e, new in names.items()}.get(name.lower()):
        return label
    raise BionerError(
        f"neither side has the label {name!r:.80}; choose from {_listed(labels):.300}"
    )


def _rename_notes(renames: Mapping[str, str]) -> list[str]:
    old_names = defaultdict(list)
    for old, new in renames.items():
        if old != new:
            old_names[new].append(old)
    parts = [f"{_listed(old_names[new])} as {new}" for new in sorted(old_names)]
    return [f"Read {'; '.join(parts)}."] if parts else []


def _listed(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = sorted(names) or ["none"]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
