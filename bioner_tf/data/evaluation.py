"""All the scores of a model or a file on one corpus, as values, as JSON and as tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.core.stage_names import ABBREVIATIONS, LINK, RELATE
from bioner_tf.data.concept_scoring import (
    ByLabel,
    IdentifierCounts,
    LinkCounts,
    RelationScores,
    SetCounts,
    score_abbreviations,
    score_identifiers,
    score_relations,
)
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.label_matching import comparable_relations
from bioner_tf.data.scoring import Counts, Scores, score

# The heading of each value in a table. The counts are whole numbers, and the rates fractions.
_HEADINGS = {
    **{name: name for name in ("gold", "predicted", "mentions", "linked", "accuracy")},
    "exact_accuracy": "exact",
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "document_f1": "F1 by document",
}


class Table(NamedTuple):
    """Scores as they are shown.

    Args:
        title: what was counted.
        columns: their headings, starting with that of the labels.
        rows: a cell for each column. Rates are in percent.
    """

    title: str
    columns: list[str]
    rows: list[list[str]]

    def text(self) -> str:
        """With the labels to the left and the figures to the right."""
        rows = [self.columns, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = (
            label.ljust(first)
            + "".join(cell.rjust(width + 2) for cell, width in zip(cells, widths, strict=True))
            for label, *cells in rows
        )
        return "\n".join([self.title, *lines])


@dataclass(frozen=True)
class Evaluation:
    """What `bioner evaluate` and `bioner score` report. A part that was not scored is None.

    Args:
        entities: the mentions' scores.
        abbreviations: those of the definitions.
        identifiers: those of each document's set of identifiers.
        linking: the accuracy on the gold mentions, where those were given.
        relations: those of each document's pairs of concepts.
        notes: sentences on what was renamed, left out or not scored.
        mentions_given: whether the mentions are the gold ones, and so no predictions.
    """

    entities: Scores
    abbreviations: SetCounts | None = None
    identifiers: ByLabel[IdentifierCounts] | None = None
    linking: ByLabel[LinkCounts] | None = None
    relations: RelationScores | None = None
    notes: tuple[str, ...] = ()
    mentions_given: bool = False

    def as_json(self) -> dict[str, Any]:
        record = self.entities.as_json()
        for name in ("abbreviations", "identifiers", "linking", "relations"):
            if part := getattr(self, name):
                record[name] = part.as_json()
        others = {"mentions_given": self.mentions_given, "notes": list(self.notes)}
        return record | {key: value for key, value in others.items() if value}

    def table(self) -> str:
        """Every table and then the notes, as plain text."""
        entities = self.entities.table() if self._has_entities() else ""
        parts = [entities, *(each.text() for each in self._later_tables()), "\n".join(self.notes)]
        return "\n\n".join(filter(None, parts))

    def tables(self) -> list[Table]:
        """Every table, with only the exact matches of entities."""
        entities = _table("Entities", _with_overall(self.entities))
        return [*([entities] if self._has_entities() else []), *self._later_tables()]

    def _has_entities(self) -> bool:
        return bool(self.entities.labels) and not self.mentions_given

    def _later_tables(self) -> Iterator[Table]:
        if self.abbreviations:
            yield _table("Abbreviations", [("overall", self.abbreviations)])
        if self.identifiers:
            yield _table("Identifiers in each document", _with_overall(self.identifiers))
        if self.linking:
            yield _table("Identifiers of the gold mentions", _with_overall(self.linking))
        if own := self.relations:
            totals = ("pairs with their label", own.typed), ("pairs", own.pairs)
            yield _table("Relations", [*own.labels.items(), *totals])


def evaluate(
    pairs: Sequence[tuple[Document, Document]],
    stages: Collection[str] = (),
    notes: Sequence[str] = (),
) -> Evaluation:
    """Score the entities, and whatever else both the gold documents and the predictions have.

    Args:
        pairs: each gold document, and the same text with predictions and the same labels.
        stages: the names of those that made the predictions, as in `Tagger.stages`.
        notes: what there is to say already, such as a `LabelMatch`'s.
    """
    gold = [document for document, _ in pairs]
    entities = [(right.entities, found.entities) for right, found in pairs]
    shared = annotated_stages(gold).intersection(stages)
    relations = None
    if RELATE in shared:
        comparable, more_notes = comparable_relations(pairs)
        relations, notes = score_relations(comparable), [*notes, *more_notes]
    return Evaluation(
        score([*entities, (unmatched(gold), [])]),
        abbreviations=score_abbreviations(pairs) if ABBREVIATIONS in shared else None,
        identifiers=score_identifiers(pairs) if LINK in shared else None,
        relations=relations,
        notes=tuple(notes),
    )


def annotated_stages(documents: Sequence[Document]) -> set[str]:
    """The names of the later stages whose kind of result some documents hold.

    Args:
        documents: gold or predicted ones.
    """
    has = {
        ABBREVIATIONS: any(each.abbreviations for each in documents),
        LINK: any(entity.ids for each in documents for entity in each.entities),
        RELATE: any(each.relations for each in documents),
    }
    return {stage for stage, is_there in has.items() if is_there}


type _Row = tuple[str, Counts | SetCounts | LinkCounts]


def _with_overall(scores: Scores | ByLabel[Any]) -> list[_Row]:
    return [*scores.labels.items(), ("overall", scores.overall)]


def _table(title: str, rows: Sequence[_Row]) -> Table:
    records: list[tuple[str, Mapping[str, float]]] = [(name, row.as_json()) for name, row in rows]
    keys = [key for key in _HEADINGS if key in records[0][1]]
    cells = [[label, *(_figure(record[key]) for key in keys)] for label, record in records]
    return Table(title, ["label", *(_HEADINGS[key] for key in keys)], cells)


def _figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{100 * value:.2f}"
