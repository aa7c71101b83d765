"""The paper's claims, each as a difference between two rows, with a verdict."""

from statistics import mean

from bioner_tf.core.config import FULL_MODEL
from bioner_tf.core.errors import BionerError
from experiments.harness import markdown
from experiments.paper import published
from experiments.paper.report import bootstrap
from experiments.paper.report.rows import (
    ABSTRACT_VECTORS,
    JNLPBA_VECTORS,
    NOT_RUN,
    VECTOR_VARIANT,
    Row,
    Rows,
    f1,
)

_ABLATIONS = (
    ("pretrained vectors help", "glove-blstm", "blstm"),
    ("pretrained vectors help", "glove-blstm-crf", "blstm-crf"),
    ("the CRF helps", "blstm-crf", "blstm"),
    ("the CRF helps", "glove-blstm-crf", "glove-blstm"),
    ("characters help", FULL_MODEL, "glove-blstm-crf"),
)
# The claim, the two rows, and the paper's difference between them.
_CLAIMS: list[tuple[str, str, str, float | None]] = [
    *(
        (claim, a, b, published.TABLE_2[a][2] - published.TABLE_2[b][2])
        for claim, a, b in _ABLATIONS
    ),
    ("in-corpus vectors lose", JNLPBA_VECTORS, VECTOR_VARIANT, published.IN_CORPUS_CHANGE),
    ("biomedical vectors would help", ABSTRACT_VECTORS, VECTOR_VARIANT, None),
]


def draw_claims(rows: Rows) -> str:
    header = ["claim", "difference", "runs", "paper's ΔF1", "our ΔF1"]
    header += [f"{bootstrap.LEVEL}% interval", "verdict"]
    lines = [_line(claim, rows[a], rows[b], printed) for claim, a, b, printed in _CLAIMS]
    notes = [
        "Our ΔF1 is between the rows' means. The interval is a percentile bootstrap with "
        f"{bootstrap.RESAMPLES:,} seeded resamples of the test abstracts, which both rows share, "
        "and of each row's runs.",
        "A claim is supported or contradicted when the interval excludes zero, and our difference "
        "is called smaller or larger when it excludes the paper's.",
        "The `glove-` rows have the word vectors named under Table 2, so the verdicts are about "
        "those.",
    ]
    if not all(row.complete for row in rows.values()):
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


def _line(claim: str, first: Row, second: Row, printed: float | None) -> list[str]:
    cells = [claim, f"`{first.name}` − `{second.name}`", f"{first.count}, {second.count}"]
    cells.append("not tried" if printed is None else f"{printed:+.2f}")
    if not (first.runs and second.runs):
        return [*cells, "", "", NOT_RUN]
    abstracts = [[run["test_abstracts"] for run in row.runs] for row in (first, second)]
    if len({tuple(gold for gold, _, _ in own) for runs in abstracts for own in runs}) > 1:
        raise BionerError(
            f"{first.name} and {second.name} were scored on different test sets; rerun one of them"
        )
    low, high = bootstrap.paired_interval(*abstracts)
    caveat = "" if first.complete and second.complete else " (provisional)"
    difference = mean(map(f1, first.runs)) - mean(map(f1, second.runs))
    judged = verdict(low, high, printed) + caveat
    return [*cells, f"{difference:+.2f}", f"{low:+.2f} to {high:+.2f}", judged]
