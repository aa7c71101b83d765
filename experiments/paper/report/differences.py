"""The difference between two rows' mean F1, with its interval."""

import functools
from statistics import mean
from typing import NamedTuple

from bioner_tf.core.errors import BionerError
from experiments.paper.report import bootstrap
from experiments.paper.report.rows import Row, f1


class Difference(NamedTuple):
    """In points of F1. It is provisional until both rows have all their runs."""

    points: float
    low: float
    high: float
    is_provisional: bool

    @property
    def interval(self) -> str:
        return f"{self.low:+.2f} to {self.high:+.2f}"

    def __str__(self) -> str:
        return f"{self.points:+.2f} ({self.interval})"


@functools.cache
def difference(first: Row, second: Row) -> Difference | None:
    """The `first` row's mean F1 less the `second`'s, or None if either has no runs."""
    if not (first.runs and second.runs):
        return None
    abstracts = [[run["test_abstracts"] for run in row.runs] for row in (first, second)]
    if len({tuple(gold for gold, _, _ in own) for runs in abstracts for own in runs}) > 1:
        raise BionerError(
            f"{first.name} and {second.name} were scored on different test sets; rerun one of them"
        )
    points = mean(map(f1, first.runs)) - mean(map(f1, second.runs))
    is_provisional = not (first.complete and second.complete)
    return Difference(points, *bootstrap.paired_interval(*abstracts), is_provisional)
