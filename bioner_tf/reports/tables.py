"""A summary as tables with named columns, for spreadsheets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bioner_tf.core.concepts import database_url
from bioner_tf.reports.facts import CO_OCCURRENCES, CONCEPTS, RELATIONS
from bioner_tf.reports.quotes import CERTAIN
from bioner_tf.reports.summary import Finding, Summary

EVIDENCE, YEARS = "evidence", "years"
_CONCEPT = ("name", "type", "id")
_PAIR = (*_CONCEPT, "relation", "other_name", "other_type", "other_id")
_QUOTE = ("document", "pmid", "year", "doi", "sentence")
COLUMNS = {
    CONCEPTS: (*_CONCEPT, "documents", "mentions", "score", "spellings", "url", *_QUOTE),
    RELATIONS: (*_PAIR, "documents", "score", *_QUOTE),
    CO_OCCURRENCES: (*_PAIR, "documents", "sentences", "score", *_QUOTE),
    EVIDENCE: (*_PAIR, "score", *_QUOTE),
    YEARS: ("year", "documents"),
}


class Table(NamedTuple):
    """A table that can be read once.

    Args:
        size: how many rows it has without a limit.
        rows: each with the table's `COLUMNS`. An empty cell is None.
    """

    size: int
    rows: Iterator[dict[str, Any]]


def table_of(summary: Summary, name: str, limit: int | None = None) -> Table:
    """One of a summary's tables. A finding's row has its best sentence.

    Args:
        summary: what was counted.
        name: one of `COLUMNS`.
        limit: the most rows to give.
    """
    if name == YEARS:
        years = ({"year": year, "documents": count} for year, count in summary.years.items())
        return Table(len(summary.years), years)
    if name == EVIDENCE:
        size, findings = summary.evidence_size(), summary.evidence(limit)
    else:
        size, findings = summary.sizes[name], summary.findings(name, limit)
    return Table(size, (_row(summary, finding, name) for finding in findings))


def _row(summary: Summary, finding: Finding, name: str) -> dict[str, Any]:
    quote = summary.quote(finding.rank)
    cells = finding._asdict() | finding.concept._asdict()
    cells |= zip(_QUOTE, (*quote.source, quote.text or None), strict=True)
    if other := finding.other:
        cells |= {"other_name": other.name, "other_type": other.type, "other_id": other.id}
        cells["relation"] = finding.label
    else:
        cells["url"] = database_url(finding.concept.id)
    if name == EVIDENCE:
        cells["score"] = quote.score and quote.score / CERTAIN
    return {column: cells[column] for column in COLUMNS[name]}
