"""The answers that every kind of summary file is written from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bioner_tf.core.labels import pubmed_label
from bioner_tf.reports.database import Connection
from bioner_tf.reports.facts import CO_OCCURRENCES, KINDS, NEIGHBOURS, RELATIONS
from bioner_tf.reports.quotes import CERTAIN, Quote, Quotes

_ROWS_A_FETCH = 5_000
_BY_SUPPORT = "documents DESC, mentions DESC, score DESC NULLS FIRST, one, other, label"
_OF_KIND = "FROM totals WHERE kind = $kind"
# One join a step, for the reason that `database.py` gives. A file may relate a concept that it
# never mentions, so a concept's row may be missing.
_NAMING = """
CREATE OR REPLACE TABLE half_named AS
SELECT chosen.*, coalesce(name, one) AS one_name, coalesce(type, '') AS one_type,
    spellings AS one_spellings
FROM chosen LEFT JOIN concepts ON concept = one;
CREATE OR REPLACE TABLE all_named AS
SELECT one, one_name, one_type, one_spellings,
    other, coalesce(name, other) AS other_name, coalesce(type, '') AS other_type, spellings,
    label, documents, sentences, mentions, score, rank
FROM half_named LEFT JOIN concepts ON concept = other;
"""


class Concept(NamedTuple):
    """Something that documents mention.

    Args:
        id: its identifier, or its normalised text if it has none.
        name: its preferred name, or else its commonest spelling.
        type: the commonest label of its mentions.
        spellings: the commonest ways in which it is written, if it has an identifier.
    """

    id: str
    name: str
    type: str
    spellings: str | None


class Finding(NamedTuple):
    """A concept, a relation or a co-occurrence, with its support.

    Args:
        concept: the one that it is about.
        other: the second concept of a relation or a co-occurrence.
        label: the kind of relation.
        documents: how many have it.
        sentences: how many have it.
        mentions: how many a concept has.
        score: the mean over its sentences, unless people annotated them all.
        rank: of its best sentence, for `Summary.quote`.
    """

    concept: Concept
    other: Concept | None
    label: str
    documents: int
    sentences: int
    mentions: int
    score: float | None
    rank: int


class Summary:
    """What a set of documents says, most supported first.

    Args:
        database: from `database.counted`.
        quotes: from there too.
        inputs: a few words on what was read.
        notes: what a reader should know about that.
    """

    def __init__(self, database: Connection, quotes: Quotes, inputs: str, notes: list[str]) -> None:
        self._database, self._quotes = database, quotes
        self.inputs = inputs
        ((self.documents, self.mentions, empty, crowded),) = self._rows(
            "SELECT count(*), sum(mentions), count_if(mentions = 0), sum(crowded_sentences) "
            "FROM counted_documents"
        )
        ((repeats,),) = self._rows("SELECT count(*) FROM repeats")
        ((unlinked,),) = self._rows("SELECT count(*) FROM concepts WHERE spellings IS NULL")
        self.sizes = dict.fromkeys(KINDS, 0) | self._counts("kind", "totals")
        self.types = self._counts("type", "concepts")
        years = self._counts("year", "counted_documents")
        undated = years.pop(None, 0)
        self.years: dict[int, int] = dict(sorted(years.items()))
        counted_notes = {
            "Second copies of a document, which were not counted": repeats,
            "Documents without entities": empty,
            "Concepts without an identifier, of which each spelling counts apart": unlinked,
            "Documents without a year, which no count by year includes": self.years and undated,
            "Sentences with so many concepts that each co-occurs only with the next "
            f"{NEIGHBOURS}": crowded,
        }
        self.notes = notes + [f"{what}: {n:,}." for what, n in counted_notes.items() if n]
        if not self.sizes[RELATIONS]:
            self.notes.append("There are no relations; `bioner tag --model pubmed` looks for them.")

    @property
    def links(self) -> str:
        """The kind of finding that best joins concepts: relations, if there are any."""
        return RELATIONS if self.sizes[RELATIONS] else CO_OCCURRENCES

    def findings(self, kind: str, limit: int | None = None) -> Iterator[Finding]:
        """The findings of one kind, by their documents and then by their mentions or sentences.

        Args:
            kind: one of `KINDS`.
            limit: the most to give.
        """
        return self._named(f"SELECT *, best AS rank FROM {_best(_OF_KIND, limit)}", kind)

    def evidence(self, limit: int | None = None) -> Iterator[Finding]:
        """Each of the `links` once for every one of its sentences, with that sentence's `rank`.

        Args:
            limit: the most to give.
        """
        query = f"""
            FROM {_best(_OF_KIND, limit)}
            JOIN (SELECT one, other, label, rank FROM counted_facts WHERE kind = $kind)
            USING (one, other, label)"""
        return self._named(f"FROM {_best(query, limit, 'rank')}", self.links)

    def evidence_size(self) -> int:
        """How many rows `evidence` has."""
        query = f"SELECT coalesce(sum(sentences), 0) {_OF_KIND}"
        ((size,),) = self._rows(query, kind=self.links)
        return int(size)

    def breakdown(self, kind: str, limit: int, columns: str) -> list[list[list[Any]]]:
        """For each of the first `findings`, the rows of a query over its facts, in order.

        Args:
            kind: one of `KINDS`.
            limit: how many findings.
            columns: SQL over the table "facts" of `facts.TABLES`, of which the plain ones group it.
        """
        query = f"""
            SELECT place, {columns} FROM counted_facts JOIN (
                SELECT kind, one, other, label, row_number() OVER (ORDER BY {_BY_SUPPORT}) AS place
                FROM {_best(_OF_KIND, limit)}
            ) USING (kind, one, other, label) GROUP BY ALL ORDER BY ALL"""
        parts: list[list[list[Any]]] = [[] for _ in range(min(limit, self.sizes[kind]))]
        for place, *cells in self._rows(query, kind=kind):
            parts[place - 1].append(cells)
        return parts

    def quote(self, rank: int) -> Quote:
        """The sentence that a finding's rank leads to.

        Args:
            rank: a `Finding`'s, or a fact's.
        """
        return self._quotes.read(rank)

    def _named(self, query: str, kind: str) -> Iterator[Finding]:
        """A query's rows, which have the columns of "totals" and a rank, with their concepts."""
        self._database.execute(f"CREATE OR REPLACE TABLE chosen AS {query}", {"kind": kind})
        self._database.execute(_NAMING)
        yield from map(_finding, self._rows(f"FROM all_named ORDER BY {_BY_SUPPORT}, rank"))

    def _counts(self, column: str, table: str) -> dict[Any, int]:
        query = f"SELECT {column}, count(*) AS n FROM {table} GROUP BY ALL ORDER BY n DESC, 1"
        return dict(self._rows(query))

    def _rows(self, query: str, **values: Any) -> Iterator[Any]:
        """The connection holds one result, so read each to its end before the next query."""
        result = self._database.execute(query, values)
        while rows := result.fetchmany(_ROWS_A_FETCH):
            yield from rows


def cut_short(what: str, shown: int, total: int, remedy: str) -> list[str]:
    """A note that a file leaves out rows, or nothing if it has them all.

    Args:
        what: the rows' name.
        shown: the most that the file holds.
        total: how many there are.
        remedy: where all of them are.
    """
    if total <= shown:
        return []
    return [f"Only the {shown:,} best supported of {total:,} {what} are here; {remedy}."]


def _best(query: str, limit: int | None, *then_by: str) -> str:
    """SQL for a query's best supported rows, or without a limit for all of them in any order."""
    order = ", ".join((_BY_SUPPORT, *then_by))
    return f"({query} ORDER BY {order} LIMIT {limit})" if limit else f"({query})"


def _finding(row: tuple[Any, ...]) -> Finding:
    one, other = Concept(*row[:4]), Concept(*row[4:8])
    label, documents, sentences, mentions, score, rank = row[8:]
    score = score and round(score / CERTAIN, 3)
    if not (label or other.id):
        return Finding(one, None, label, documents, sentences, mentions, score, rank)
    # Pairs have no direction. They read best with like types on one side, and a disease last.
    one, other = sorted((one, other), key=lambda c: (pubmed_label(c.type) == "Disease", c.type))
    return Finding(one, other, label, documents, sentences, mentions, score, rank)
