"""The paper's claims, each as a difference between two rows, with a verdict."""

from typing import NamedTuple

from bioner_tf.core.config import FULL_MODEL
from experiments.harness import markdown
from experiments.paper import published
from experiments.paper.report import bootstrap
from experiments.paper.report.differences import difference
from experiments.paper.report.rows import (
    ABSTRACT_VECTORS,
    JNLPBA_VECTORS,
    NOT_RUN,
    VECTOR_VARIANT,
    Rows,
)


class Comparison(NamedTuple):
    """Two rows that test a claim, and the paper's difference between them, if it tried them."""

    claim: str
    first: str
    second: str
    printed: float | None


def _ablation(claim: str, first: str, second: str) -> Comparison:
    printed = published.TABLE_2[first][2] - published.TABLE_2[second][2]
    return Comparison(claim, first, second, printed)


CLAIMS = (
    _ablation("pretrained vectors help", "glove-blstm", "blstm"),
    _ablation("pretrained vectors help", "glove-blstm-crf", "blstm-crf"),
    _ablation("the CRF helps", "blstm-crf", "blstm"),
    _ablation("the CRF helps", "glove-blstm-crf", "glove-blstm"),
    _ablation("characters help", FULL_MODEL, "glove-blstm-crf"),
    Comparison(
        "JNLPBA's own vectors lose", JNLPBA_VECTORS, VECTOR_VARIANT, published.IN_CORPUS_CHANGE
    ),
)
_PROPOSAL = Comparison("biomedical vectors would help", ABSTRACT_VECTORS, VECTOR_VARIANT, None)


def draw_claims(rows: Rows, frozen: Rows) -> str:
    """The verdicts on our `rows`, with the `frozen` reading's differences beside them."""
    header = ["claim", "difference", "runs", "paper's ΔF1", "our ΔF1"]
    header += [f"{bootstrap.LEVEL}% interval", "verdict", "frozen reading"]
    lines = [
        [*_line(each, rows), difference(frozen[each.first], frozen[each.second]) or ""]
        for each in (*CLAIMS, _PROPOSAL)
    ]
    notes = [
        "Our ΔF1 is between the rows' means. The interval is a percentile bootstrap with "
        f"{bootstrap.RESAMPLES:,} seeded resamples of the test abstracts, which both rows share, "
        "and of each row's runs.",
        "A claim is supported or contradicted when the interval excludes zero, and our difference "
        "is called smaller or larger when it excludes the paper's.",
        "The `glove-` rows have the word vectors named under Table 2, so the verdicts are about "
        "those.",
    ]
    if any("provisional" in line[6] for line in lines):
        notes.append(
            "Few runs understate the spread of seeds, so a verdict is provisional until both rows "
            "have all of theirs."
        )
    return f"{markdown.table(header, lines, (0, 1, 2, 6))}\n\n{markdown.bullets(notes)}"


def verdict(low: float, high: float, printed: float | None) -> str:
    """`printed` is the paper's difference, or None for a gain that it only proposes."""
    if printed is not None and printed < 0:
        low, high, printed = -high, -low, -printed
    if high < 0:
        return "contradicted"
    found = "supported" if low > 0 else "no clear difference"
    if printed is None or low <= printed <= high:
        return found
    return f"{found}, {'smaller' if high < printed else 'larger'} than the paper's"


def _line(comparison: Comparison, rows: Rows) -> list[str]:
    first, second, printed = rows[comparison.first], rows[comparison.second], comparison.printed
    cells = [
        comparison.claim,
        f"`{first.name}` − `{second.name}`",
        f"{first.count}, {second.count}",
    ]
    cells.append("not tried" if printed is None else f"{printed:+.2f}")
    if not (found := difference(first, second)):
        return [*cells, "", "", NOT_RUN]
    judged = verdict(found.low, found.high, printed) + " (provisional)" * found.is_provisional
    return [*cells, f"{found.points:+.2f}", found.interval, judged]
