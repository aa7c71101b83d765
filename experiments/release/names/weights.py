"""Fit the weights of the clues, so that the right option of each name becomes the most probable."""

import statistics
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from bioner_tf.lexicon.learnt import Weights
from bioner_tf.lexicon.linker import Linker
from bioner_tf.lexicon.species_context import CELL_LINE
from bioner_tf.lexicon.spelling import words
from bioner_tf.stages.abbreviations import long_forms
from experiments.release.names.lessons import Example, proper_ids

FOLDS = 8
_PENALTY = 5.0
_LEAST_CASES_OF_A_CLUE = 2
# Where a weight starts from, for clues that the corpora show too seldom. The others start from 0.
_SAFE_CHANGES = (
    *("as a salt", "as an acid", "as an ion", "as a class of agents", "as a deficiency"),
    *("singular", "without the brackets", "without its isomer or isotope", "without its arm"),
)
_QUALIFIERS = "acute chronic severe mild moderate recurrent advanced early refractory bilateral"
_PRIOR = {
    **{f"near: dropped {stem}": 1.5 for stem in words(_QUALIFIERS.split(), "Disease")},
    # A short form of five characters or more, such as COVID-19, seldom has two meanings.
    **{f"only the short form, long in {case}": 2.0 for case in ("capitals", "mixed case")},
    **{f"near: {change}": 1.5 for change in _SAFE_CHANGES},
    **{f"near: dropped {word}": -3.0 for word in ("inhibitor", "antagonist", "agonist", "blocker")},
    **{"lexicon: same spelling": 1.0, "lexicon: same letters": 1.0, "lexicon: preferred": 1.0},
    CELL_LINE: 1.5,
}


class Case(NamedTuple):
    """One name of one document: each option's clues, whether it is right, and the case's weight."""

    clues: list[tuple[str, ...]]
    right: list[bool]
    weight: float


def fold_of(example: Example) -> int:
    """Which part of the training documents it is in. BioID's captions stay with their article."""
    name = example.document.id
    return zlib.crc32((name[:-4] if example.corpus == "bioid-cellline" else name).encode()) % FOLDS


def cases(linker: Linker, label: str, example: Example) -> Iterator[Case]:
    """The cases of a document that `linker` has not learnt from, as new text will be."""
    document = example.document
    for question in linker.questions(document, long_forms(document)):
        gold = statistics.mode(proper_ids(each.ids, label) for each in question.entities)
        if question.label != label or len(question.options) < 2 or (label == "Gene" and not gold):
            continue
        right = [
            bool(each.ids) and 2 * len(set(each.ids) & set(gold)) > len(each.ids)
            for each in question.options
        ]
        # A corpus may give a genus the species that its text is about. We give it the genus.
        names = [each.name for each, fits in zip(question.options, right, strict=True) if not fits]
        if label == "Species" and question.entities[0].text.capitalize() in names:
            continue
        if not any(right):
            right = [not each.ids for each in question.options]
        clues = [
            each.clues + more for each, more in zip(question.options, question.context, strict=True)
        ]
        yield Case(clues, right, example.weight)


def fit(given: Sequence[Case]) -> Weights:
    """The weights under which the right options are likeliest, held near `_PRIOR` by a penalty."""
    met = Counter(clue for case in given for clue in set().union(*case.clues))
    columns = {
        clue: at
        for at, clue in enumerate(sorted(c for c, n in met.items() if n >= _LEAST_CASES_OF_A_CLUE))
    }
    rows = [[columns[c] for c in clues if c in columns] for case in given for clues in case.clues]
    ends = np.cumsum([0, *map(len, rows)])
    table = sparse.csr_array(
        (np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), len(columns))
    )
    sizes = np.array([len(case.right) for case in given])
    starts = np.cumsum(sizes) - sizes
    right = np.concatenate([case.right for case in given])
    weight = np.array([case.weight for case in given])

    prior = np.array([_PRIOR.get(clue, 0.0) for clue in columns])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ values
        shares = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        total, good = np.add.reduceat(shares, starts), np.add.reduceat(shares * right, starts)
        slope = shares * (
            np.repeat(weight / total, sizes) - right * np.repeat(weight / good, sizes)
        )
        moved = values - prior
        cost = weight @ np.log(total / good) + _PENALTY * moved @ moved / 2
        return cost, table.T @ slope + _PENALTY * moved

    best = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 120})
    fitted = _PRIOR | dict(zip(columns, best.x.round(2).tolist(), strict=True))
    return {clue: value for clue, value in fitted.items() if value}
