"""The part of a summary that the report carries, in the compact form that `report.js` reads."""

from typing import Any

from bioner_tf.core.concepts import DATABASES
from bioner_tf.core.highlight import Palette
from bioner_tf.reports.facts import KINDS
from bioner_tf.reports.quotes import Quote, Source
from bioner_tf.reports.summary import Concept, Finding, Summary

ROWS_A_TABLE = 10_000
# The first hundred rows of a table get the most sentences, and later ones fewer and fewer. So the
# page has a limit to its size, and a rare finding still has all of its few sentences.
MOST_SENTENCES, FEWEST_SENTENCES, _ROWS_WITH_MOST = 50, 3, 100
# The page shows scores in hundredths, and its slider moves by five of them.
_HUNDREDTHS = "(score + 5) // 10"
_SUPPORT_BY_SCORE = (
    f"{_HUNDREDTHS} // 5 * 5, count_if(leads), count(*), sum(mentions), sum({_HUNDREDTHS})"
)


def content_of(summary: Summary, palette: Palette) -> dict[str, Any]:
    """What the page's script needs. Rows refer to concepts, sentences and sources by position.

    Args:
        summary: what was counted.
        palette: the colours of its types.
    """
    findings = {kind: list(summary.findings(kind, ROWS_A_TABLE)) for kind in KINDS}
    ends = (end for own in findings.values() for each in own for end in _ends(each))
    concepts = {concept.id: concept for concept in ends}
    numbers = {key: number for number, key in enumerate(concepts)}
    sentences = _Sentences(numbers)
    tables = {}
    for kind, own in findings.items():
        parts = zip(
            own,
            summary.breakdown(kind, ROWS_A_TABLE, _SUPPORT_BY_SCORE),
            summary.breakdown(kind, ROWS_A_TABLE, "year, count_if(leads)"),
            summary.breakdown(kind, ROWS_A_TABLE, f"min(rank, {MOST_SENTENCES})"),
            strict=True,
        )
        tables[kind] = [
            [
                [numbers[end.id] for end in _ends(finding)],
                finding.label,
                support,
                [each for each in years if each[0]],
                [sentences.add(summary.quote(rank)) for rank in ranks[: _quota(place)]],
            ]
            for place, (finding, support, years, [[ranks]]) in enumerate(parts, 1)
        ]
    return {
        "concepts": list(concepts.values()),
        "tables": tables,
        "sizes": summary.sizes,
        "links": summary.links,
        "sentences": sentences.rows,
        "sources": list(sentences.sources),
        "years": list(summary.years.items()),
        "hues": palette.hues(),
        "databases": DATABASES,
    }


class _Sentences:
    """Each sentence and each source once, however many findings quote it."""

    def __init__(self, concepts: dict[str, int]) -> None:
        self.rows: list[tuple[int, str, list[tuple[int, int, int]]]] = []
        self.sources: dict[Source, int] = {}
        self._concepts = concepts
        self._numbers: dict[int, int] = {}

    def add(self, quote: Quote) -> tuple[int, int | None]:
        """The sentence's position, and the finding's score there in hundredths."""
        if quote.place not in self._numbers:
            self._numbers[quote.place] = len(self.rows)
            source = self.sources.setdefault(quote.source, len(self.sources))
            known = self._concepts
            marks = [(start, end, known[key]) for start, end, key in quote.marks if key in known]
            self.rows.append((source, quote.text, marks))
        return self._numbers[quote.place], quote.score and (quote.score + 5) // 10


def _ends(finding: Finding) -> tuple[Concept, ...]:
    return (finding.concept, finding.other) if finding.other else (finding.concept,)


def _quota(place: int) -> int:
    return max(FEWEST_SENTENCES, MOST_SENTENCES * _ROWS_WITH_MOST // place)
