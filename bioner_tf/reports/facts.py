"""What each document adds to a summary, as rows for the database."""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bioner_tf.core.concepts import concept_keys, concept_names
from bioner_tf.core.documents import Document, Entity, Offsets, Relation
from bioner_tf.data.formats.common.records import in_order
from bioner_tf.reports import identity
from bioner_tf.reports.quotes import CERTAIN, Quotes, rank
from bioner_tf.reports.sentences import sentence_offsets

CONCEPTS, RELATIONS, CO_OCCURRENCES = KINDS = ("concepts", "relations", "co-occurrences")
CO_OCCURRENCE = "co-occurrence"
# A concept pairs with at most this many that follow it in a sentence. So a list of 500 genes
# costs in proportion to its length, and not to its square.
NEIGHBOURS = 20

# The database's tables, with their columns. `Rows.add` fills them in this order.
TABLES = {
    "documents": {
        **{"document": "int32", "by_id": "int64", "by_doi": "int64", "by_text": "int64"},
        **{"year": "int16", "has_pmid": "bool", "mentions": "int32", "crowded_sentences": "int32"},
    },
    # How a document writes a concept.
    "spellings": {
        **{"document": "int32", "concept": "string", "type": "string", "name": "string"},
        **{"text": "string", "mentions": "int32"},
    },
    # A finding in a sentence. It `leads` in the best of its document's sentences.
    "facts": {
        **{"kind": "string", "one": "string", "other": "string", "label": "string"},
        **{"document": "int32", "year": "int16", "leads": "bool", "mentions": "int32"},
        **{"score": "int16", "rank": "int64"},
    },
}
# A person's annotation has no score, and counts as surer than any prediction.
_UNSCORED = CERTAIN + 1

# A finding's kind, its two concepts in sorted order, and its label. A concept has only the first.
type Key = tuple[str, str, str, str]


class _Sighting(NamedTuple):
    score: int
    mentions: int
    offsets: Offsets | None


class Rows:
    """Gathers the rows of `TABLES`.

    Args:
        quotes: where the sentences go.
        min_score: predictions that are less probable are left out.
    """

    def __init__(self, quotes: Quotes, min_score: float) -> None:
        self.tables: dict[str, list[tuple[Any, ...]]] = {name: [] for name in TABLES}
        self._quotes, self._min_score = quotes, min_score
        self._number = 0

    def add(self, document: Document) -> None:
        """Add the rows of one document.

        Args:
            document: with its entities, and any relations.
        """
        self._number += 1
        document = _kept(document, self._min_score)
        source = identity.source_of(document, self._number)
        sightings, crowded = _sightings(document)
        facts = (source.year, bool(source.pmid), len(document.entities), crowded)
        fingerprints = identity.fingerprints(document, source)
        self.tables["documents"].append((self._number, *fingerprints, *facts))
        spellings = Counter(
            (key, entity.label, name, entity.text)
            for entity in document.entities
            for key, name in concept_names(entity).items()
        )
        self.tables["spellings"] += ((self._number, *key, n) for key, n in spellings.items())
        place_of = functools.cache(lambda at: self._quotes.add(document, source, at or (0, 0)))
        self.tables["facts"] += _facts(sightings, (self._number, source.year), place_of)


def _kept(document: Document, min_score: float) -> Document:
    """The document with each mention once, and without improbable predictions."""

    def passes(found: Entity | Relation) -> bool:
        return found.score is None or found.score >= min_score

    given = document.entities
    # A file that was annotated and then tagged may have a mention twice. A linked copy wins.
    passed = sorted(filter(passes, given), key=lambda entity: bool(entity.ids))
    entities = in_order({entity.identity: entity for entity in passed}.values())
    relations = list(filter(passes, document.relations))
    if len(passed) < len(given):
        lost = {key for entity in given for key in concept_keys(entity)}
        lost -= {key for entity in entities for key in concept_keys(entity)}
        relations = [each for each in relations if lost.isdisjoint((each.first, each.second))]
    return dataclasses.replace(document, entities=tuple(entities), relations=tuple(relations))


def _sightings(document: Document) -> tuple[dict[Key, list[_Sighting]], int]:
    """Where the document has each finding, and how many sentences had too many pairs."""
    found: defaultdict[Key, list[_Sighting]] = defaultdict(list)
    sentences_of: defaultdict[str, set[Offsets]] = defaultdict(set)
    crowded = 0
    for offsets, scores in _sentences(document):
        best = [(key, max(own)) for key, own in scores.items()]
        crowded += len(best) > NEIGHBOURS + 1
        for after, (key, score) in enumerate(best, 1):
            sentences_of[key].add(offsets)
            found[CONCEPTS, key, "", ""].append(_Sighting(score, len(scores[key]), offsets))
            for other, its_score in best[after : after + NEIGHBOURS]:
                ends = (key, other) if key < other else (other, key)
                pair = _Sighting(min(score, its_score), 1, offsets)
                found[CO_OCCURRENCES, *ends, CO_OCCURRENCE].append(pair)
    stated: dict[tuple[Key, Offsets | None], int] = {}
    for relation in document.relations:
        first, second = sorted((relation.first, relation.second))
        evidence = relation.evidence
        if not (evidence and 0 <= evidence[0] < evidence[1] <= len(document.text)):
            evidence = min(sentences_of[first] & sentences_of[second], default=None)
        same = (RELATIONS, first, second, relation.label), evidence
        stated[same] = max(stated.get(same, 0), _thousandths(relation.score))
    for (finding, evidence), score in stated.items():
        found[finding].append(_Sighting(score, 1, evidence))
    return found, crowded


def _sentences(document: Document) -> Iterator[tuple[Offsets, dict[str, list[int]]]]:
    """Each sentence that has mentions, with their scores by concept."""
    waiting = list(reversed(document.entities))
    for start, end in sentence_offsets(document) if waiting else ():
        scores = defaultdict(list)
        while waiting and waiting[-1].start < end:
            entity = waiting.pop()
            for key in dict.fromkeys(concept_keys(entity)):
                scores[key].append(_thousandths(entity.score))
        if scores:
            yield (start, end), scores


def _facts(
    sightings: dict[Key, list[_Sighting]],
    document: tuple[int, int | None],
    place_of: Callable[[Offsets | None], int],
) -> Iterator[tuple[Any, ...]]:
    for key, own in sightings.items():
        if len(own) > 1:
            own.sort(key=lambda sighting: -sighting.score)
        for index, (thousandths, mentions, offsets) in enumerate(own):
            score = None if thousandths == _UNSCORED else thousandths
            order = rank(place_of(offsets), score, not offsets, not index)
            yield *key, *document, not index, mentions, score, order


def _thousandths(score: float | None) -> int:
    return _UNSCORED if score is None else round(CERTAIN * min(max(score, 0), 1))
