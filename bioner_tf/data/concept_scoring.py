"""Scores for what the stages after tagging give: abbreviations, identifiers and relations.

Each function takes pairs of a gold document and the same text with predictions. Both sides must
use the same labels, as `label_matching` makes them.
"""

import dataclasses
import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, Self

from bioner_tf.core.concepts import concept_keys, is_identifier, text_key
from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.labels import BIORED_RELATIONS, pubmed_label
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.formats.corpora.identifiers import read_ids
from bioner_tf.data.scoring import match_rates

type Pairs = Iterable[tuple[Document, Document]]
# A relation's two ends in no order, and its label.
type _Link = tuple[frozenset[str], str]

# NCBI's script for BioRED passes over relations between these types, in both files.
_UNSCORED_IN_BIORED = ({"Disease"}, {"Gene", "Variant"}, {"Gene", "Species"})


@dataclass(frozen=True)
class SetCounts:
    """The sizes of each document's sets, summed over the corpus.

    Args:
        gold: the right answers.
        predicted: the predictions.
        matched: those that are both.
    """

    gold: int = 0
    predicted: int = 0
    matched: int = 0

    @classmethod
    def of[T](cls, sets: Iterable[tuple[Set[T], Set[T]]]) -> Self:
        """Count each document's gold and predicted `sets`."""
        sizes = ((len(gold), len(found), len(gold & found)) for gold, found in sets)
        return cls(*map(sum, zip(*sizes, strict=True)))

    @property
    def precision(self) -> float:
        return match_rates(self.gold, self.predicted, self.matched)[0]

    @property
    def recall(self) -> float:
        return match_rates(self.gold, self.predicted, self.matched)[1]

    @property
    def f1(self) -> float:
        return match_rates(self.gold, self.predicted, self.matched)[2]

    def as_json(self) -> dict[str, float]:
        rates = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return dataclasses.asdict(self) | rates


@dataclass(frozen=True)
class IdentifierCounts(SetCounts):
    """As `SetCounts`, for each document's identifiers.

    Args:
        document_f1: the F1 of the mean precision and the mean recall of the documents that have
            such an identifier in the gold file. The BELHD and BELXTR papers report this one.
    """

    document_f1: float = 0.0


@dataclass(frozen=True)
class LinkCounts:
    """How well the gold mentions were linked.

    Args:
        mentions: the gold mentions that have an identifier.
        linked: those of them that were given any.
        right: those that were given one of their own.
        exact: those that were given all of their own and no other.
    """

    mentions: int = 0
    linked: int = 0
    right: int = 0
    exact: int = 0

    @property
    def accuracy(self) -> float:
        return self.right / self.mentions if self.mentions else 0.0

    @property
    def exact_accuracy(self) -> float:
        return self.exact / self.mentions if self.mentions else 0.0

    def as_json(self) -> dict[str, float]:
        rates = {"accuracy": self.accuracy, "exact_accuracy": self.exact_accuracy}
        return dataclasses.asdict(self) | rates


@dataclass(frozen=True)
class ByLabel[T: (SetCounts, IdentifierCounts, LinkCounts)]:
    """The counts of a whole corpus.

    Args:
        overall: for all labels together.
        labels: by label, in alphabetical order.
    """

    overall: T
    labels: Mapping[str, T]

    def as_json(self) -> dict[str, Any]:
        labels = {label: counts.as_json() for label, counts in self.labels.items()}
        return {"overall": self.overall.as_json(), "labels": labels}


@dataclass(frozen=True)
class RelationScores:
    """The counts of a whole corpus's relations.

    Args:
        pairs: of related concepts, whatever the relation.
        typed: of pairs with their relation's label.
        labels: `typed` by label, in alphabetical order.
    """

    pairs: SetCounts
    typed: SetCounts
    labels: Mapping[str, SetCounts]

    def as_json(self) -> dict[str, Any]:
        labels = {label: counts.as_json() for label, counts in self.labels.items()}
        return {"pairs": self.pairs.as_json(), "typed": self.typed.as_json(), "labels": labels}


def score_abbreviations(pairs: Pairs) -> SetCounts:
    """Count the definitions whose short and long form both have the right offsets.

    Args:
        pairs: each gold document, and the same text with predictions.
    """
    return SetCounts.of((set(gold.abbreviations), set(own.abbreviations)) for gold, own in pairs)


def score_identifiers(pairs: Pairs) -> ByLabel[IdentifierCounts]:
    """Compare each document's set of identifiers under each label, wherever their mentions are.

    Args:
        pairs: each gold document, and the same text with predictions.
    """
    sets = defaultdict(list)
    for right, found in pairs:
        gold = _identifiers([*right.entities, *unmatched([right])])
        predicted = _identifiers(found.entities)
        for label in gold.keys() | predicted.keys():
            sets[label].append((gold[label], predicted[label]))
    labels = {label: _identifier_counts(sets[label]) for label in sorted(sets)}
    return ByLabel(_identifier_counts([each for own in sets.values() for each in own]), labels)


def score_linking(pairs: Pairs) -> ByLabel[LinkCounts]:
    """Compare the identifiers of each gold mention with those that the same mention was given.

    Args:
        pairs: each gold document, and its mentions with predicted identifiers.
    """
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in pairs:
        given = {entity.identity: set(entity.ids) for entity in predicted.entities}
        for entity in (each for each in gold.entities if each.ids):
            right, own = set(entity.ids), given.get(entity.identity, set())
            tallies[entity.label].update(
                mentions=1,
                linked=int(bool(own)),
                right=int(bool(own & right)),
                exact=int(own == right),
            )
    labels = {label: LinkCounts(**tallies[label]) for label in sorted(tallies)}
    return ByLabel(LinkCounts(**sum(tallies.values(), Counter())), labels)


def score_relations(pairs: Pairs) -> RelationScores:
    """Compare each document's set of unordered pairs of concepts, with and without their labels.

    Args:
        pairs: each gold document, and the same text with predictions. If the gold relations have
            BioRED's labels, the kinds of pair that its own evaluation leaves out do not count.
    """
    pairs = list(pairs)
    gold_labels = {each.label for gold, _ in pairs for each in gold.relations}
    is_biored = bool(gold_labels) and gold_labels <= set(BIORED_RELATIONS)
    sets = []
    for gold, predicted in pairs:
        right, found = (_links(each, is_biored) for each in (gold, predicted))
        sets.append((right, _in_gold_terms(found, predicted, right)))
    by_label = defaultdict(list)
    for right, found in sets:
        for label in {label for _, label in right | found}:
            by_label[label].append((_ends(right, label), _ends(found, label)))
    return RelationScores(
        pairs=SetCounts.of((_ends(right), _ends(found)) for right, found in sets),
        typed=SetCounts.of(sets),
        labels={label: SetCounts.of(by_label[label]) for label in sorted(by_label)},
    )


def concept_labels(document: Document) -> dict[str, str]:
    """The label of each concept that a relation's end may name.

    Args:
        document: with its entities.
    """
    return {key: each.label for each in document.entities for key in concept_keys(each)}


def _identifiers(entities: Iterable[Entity]) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for entity in entities:
        for curie in entity.ids:
            found[entity.label].add(curie)
    return found


def _identifier_counts(sets: Sequence[tuple[set[str], set[str]]]) -> IdentifierCounts:
    counts = IdentifierCounts.of(sets)
    if not (documents := [SetCounts.of([pair]) for pair in sets if pair[0]]):
        return counts
    precision = statistics.fmean(each.precision for each in documents)
    recall = statistics.fmean(each.recall for each in documents)
    f1 = float(statistics.harmonic_mean([precision, recall]))
    return dataclasses.replace(counts, document_f1=f1)


def _links(document: Document, is_biored: bool) -> set[_Link]:
    links = {(frozenset((each.first, each.second)), each.label) for each in document.relations}
    if not is_biored:
        return links
    labels = concept_labels(document)
    return {
        (ends, label)
        for ends, label in links
        if {pubmed_label(labels.get(end, "")) for end in ends} not in _UNSCORED_IN_BIORED
    }


def _ends(links: Iterable[_Link], label: str | None = None) -> set[frozenset[str]]:
    return {ends for ends, own in links if label in (None, own)}


def _in_gold_terms(links: set[_Link], predicted: Document, gold: set[_Link]) -> set[_Link]:
    """Give predictions the ends of the gold pairs that they stand for.

    A corpus may name a concept by its text where a linker gave it an identifier. BioRED names a
    few composite mentions by a list, such as `D007859|D008569`.
    """
    gold_pairs = _ends(gold)
    gold_ends = set().union(*gold_pairs)
    aliases = defaultdict(set)
    for end in (each for each in gold_ends if "|" in each and not is_identifier(each)):
        for curie in read_ids(end):
            aliases[curie].add(end)
    for entity in predicted.entities:
        if (text := text_key(entity.text)) in gold_ends:
            for curie in entity.ids:
                aliases[curie].add(text)
    result: set[_Link] = set()
    for ends, label in links:
        names = (aliases[end] | {end} for end in (min(ends), max(ends)))
        matches = gold_pairs.intersection(map(frozenset, itertools.product(*names)))
        result.update((each, label) for each in matches or [ends])
    return result
