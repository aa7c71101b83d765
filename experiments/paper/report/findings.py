"""A few plain sentences on what reproduces. Every word of them follows from the result files."""

from collections import defaultdict
from statistics import mean

from experiments.paper import published
from experiments.paper.report.claims import CLAIMS, verdict
from experiments.paper.report.differences import difference
from experiments.paper.report.rows import (
    CUT_STAND_IN,
    FILLED_STAND_IN,
    VECTOR_VARIANT,
    Row,
    Rows,
    f1,
    table_2,
)

# A row within so many points of the paper's F1 counts as reproduced.
TOLERANCE = 1.5


def findings(rows: Rows, frozen: Rows) -> list[str]:
    """A paragraph each on the scores, the claims and the stand-in.

    Args:
        rows: the runs of our reading, however few.
        frozen: those with frozen vectors and repaired tags.
    """
    paragraphs = (_scores(table_2(rows), frozen), _claims(rows), _stand_in(rows))
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _mean_distance(rows: list[Row]) -> str:
    return f"{mean(abs(row.distance) for row in rows):.2f}"


def _scores(rows: list[Row], frozen: Rows) -> list[str]:
    done, planned = sum(min(len(r.runs), r.planned) for r in rows), sum(r.planned for r in rows)
    measured = [row for row in rows if row.runs]
    if not measured:
        sentences = [f"**None of Table 2's {planned} runs is finished** under our reading."]
    else:
        some = f"**Provisional: Table 2 has {done} of its {planned} runs.**"
        sentences = [some] if done < planned else []
        scope = "five F1 scores" if measured == rows else f"F1, over {len(measured)} of its 5 rows,"
        sentences.append(
            f"The mean distance from the paper's {scope} is {_mean_distance(measured)}."
        )
    # Over the same rows as ours, so that the two figures compare.
    others = [frozen[row.name] for row in measured or rows]
    if all(row.runs for row in others):
        sentences.append(
            "With frozen vectors and repaired tags (the frozen reading), the mean distance "
            f"{'of the same rows' if measured else 'from the paper'} is {_mean_distance(others)}."
        )
    near = [f"`{row.name}`" for row in measured if abs(row.distance) <= TOLERANCE]
    far = [f"`{r.name}` ({r.distance:+.2f})" for r in measured if abs(r.distance) > TOLERANCE]
    for title, names in ((f"Within {TOLERANCE} of the paper", near), ("Further away", far)):
        if names:
            sentences.append(f"{title}: {', '.join(names)}.")
    return sentences


def _claims(rows: Rows) -> list[str]:
    """A claim reproduces if each of its comparisons that has runs supports it."""
    verdicts, provisional = defaultdict(set), set()
    for each in CLAIMS:
        found = difference(rows[each.first], rows[each.second])
        verdicts[each.claim] |= {verdict(found.low, found.high, each.printed)} if found else set()
        if not found or found.is_provisional:
            provisional.add(each.claim)
    groups: dict[str, list[str]] = {
        "Claims that reproduce": [],
        "Claims that do not": [],
        "Claims that the runs leave open": [],
        "Claims not tested yet": [],
    }
    hold, fail, unclear, untested = groups.values()
    for claim, own in verdicts.items():
        name = claim + " (provisional)" * (claim in provisional)
        if not own:
            untested.append(claim)
        elif "contradicted" in own:
            fail.append(name)
        else:
            (hold if all(each.startswith("supported") for each in own) else unclear).append(name)
    return [f"{title}: {'; '.join(names)}." for title, names in groups.items() if names]


def _stand_in(rows: Rows) -> list[str]:
    base, cut, filled = (rows[name] for name in (VECTOR_VARIANT, CUT_STAND_IN, FILLED_STAND_IN))
    if any(not run["vectors"]["name"].startswith("stand-in") for run in base.runs):
        return []
    gain, loss = difference(filled, base), difference(cut, base)
    if not (gain or loss):
        return ["How much of the distance the stand-in vectors explain is not measured yet."]
    is_provisional = any(found and found.is_provisional for found in (gain, loss))
    sentences = ["**Provisional:**"] if is_provisional else []
    gap = published.TABLE_2[VECTOR_VARIANT][2] - mean(map(f1, base.runs))
    side = "below" if gap > 0 else "above"
    sentences.append(f"The mean of `{VECTOR_VARIANT}` is {abs(gap):.2f} {side} the paper's F1.")
    if loss:
        sentences.append(f"Cutting the stand-in vectors' coverage again changes it by {loss}.")
    if not gain:
        return [*sentences, "Filling them to GloVe's coverage has not been run."]
    sentences.append(f"Filling the stand-in to GloVe's coverage changes it by {gain}.")
    if gap <= 0:
        return sentences
    if gain.low > 0:
        share = "all" if gain.points >= gap else f"about {gain.points / gap:.0%}"
        return [*sentences, f"So the missing words explain {share} of that gap."]
    bound = f", and at most {gain.high / gap:.0%}" if 0 < gain.high < gap else ""
    return [*sentences, f"So the missing words explain no clear share of that gap{bound}."]
