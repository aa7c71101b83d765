"""Learns what ranks an abbreviation's long forms, and scores the stage."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import optimize, sparse

from bioner_tf.core.documents import Document
from bioner_tf.data.concept_scoring import SetCounts, score_abbreviations
from bioner_tf.files.output import write_text
from bioner_tf.stages.abbreviations import definitions, find_abbreviations
from bioner_tf.stages.definitions.ranking import LEARNT, Ranker, by_initials
from experiments.release import abbreviation_examples as data
from experiments.release.abbreviation_examples import Definition, Example

_SHARES = {"corpus": 1.0, "agreed": 0.5, "moved": 0.3}
_FEWEST_BRACKETS = 10
# The variances of the weights' normal priors. A feature that names a word has less to go on.
_VARIANCE, _WORD_VARIANCE = 1.0, 0.3
# Agreement outweighs this much doubt, as for "coronavirus disease 2019 (COVID-19)". Below it lie
# trade names and asides such as "mean (SEM)".
_LEAST_KNOWN_SCORE = -2.0
_FOLDS = 3
_IN_CAPITALS = 400


def learn(texts: Iterable[str]) -> None:
    """Replace the package's file, by the two development corpora and the unlabelled `texts`."""
    documents = data.corpus("SH") + data.corpus("medstract")
    places = data.usual_places(texts)
    agreed = data.agreed_definitions(places)
    examples = [
        *data.corpus_examples(documents),
        *data.corpus_examples(data.in_capitals(documents[:_IN_CAPITALS])),
        *data.agreed_examples(agreed),
        *data.moved_examples(places),
    ]
    sets = []
    for fold in range(_FOLDS):
        weights = fit([e for e in examples if e.document < 0 or e.document % _FOLDS != fold])
        ranker = Ranker(weights, known_forms(agreed, weights))
        own = documents[fold::_FOLDS]
        sets += ((set(d.abbreviations), set(definitions(d, ranker))) for d in own)
    _report("SH and MEDSTRACT, cross-validated", SetCounts.of(sets))
    weights = fit(examples)
    tables = {"weights": weights, "known": known_forms(agreed, weights)}
    parts = (f"{json.dumps(name)}: {{\n{_lines(table)}\n}}" for name, table in tables.items())
    write_text(LEARNT, '{"format_version": 1,\n' + ",\n".join(parts) + "}\n")


def score_ab3p() -> None:
    """Print the stage's scores on the Ab3P corpus."""
    gold = data.corpus("Ab3P")
    _report("Ab3P", _scores(gold))
    _report("Ab3P in capitals", _scores(data.in_capitals(gold)))


def known_forms(agreed: Iterable[Definition], weights: Mapping[str, float]) -> dict[str, list[str]]:
    """The `agreed` long forms that the `weights` like best, and that initials would not find."""
    ranker, known = Ranker(weights, {}), defaultdict(set)
    for text, site, start in agreed:
        if by_initials(text, site) is None and text[site.end] == " ":
            score, best = max(ranker.scores(text, site), default=(0.0, None))
            if best == start and score > _LEAST_KNOWN_SCORE:
                known[site.short].add(text[start : site.end].lower())
    return {short: sorted(known[short], key=lambda x: (-len(x), x)) for short in sorted(known)}


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """The weights under which the right choice in each of the `examples` is likeliest."""
    counts = Counter(name for e in examples for name in set().union(*e.features))
    names = sorted(name for name, count in counts.items() if count >= _FEWEST_BRACKETS)
    columns = {name: column for column, name in enumerate(names)}
    # The made-up examples are all right or all wrong. A bias of their own absorbs that.
    biases = {"agreed": len(names), "moved": len(names) + 1}
    indices, row_ends, right, firsts = [], [0], [], []
    for example in examples:
        firsts.append(len(right))
        # The first row has no features, and stands for "defines nothing".
        right += [not any(example.right), *example.right]
        row_ends.append(len(indices))
        for features in example.features:
            indices += [columns[name] for name in features if name in columns]
            if example.source in biases:
                indices.append(biases[example.source])
            row_ends.append(len(indices))
    matrix = sparse.csr_array(
        (np.ones(len(indices)), indices, row_ends), (len(right), len(names) + 2)
    )
    owners = np.repeat(np.arange(len(firsts)), np.diff([*firsts, len(right)]))
    is_right, shares = np.array(right), np.array([_SHARES[e.source] for e in examples])
    variances = np.array([_WORD_VARIANCE if '"' in n else _VARIANCE for n in [*names, *biases]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        every, good = np.add.reduceat(odds, firsts), np.add.reduceat(odds * is_right, firsts)
        slopes = shares[owners] * odds * (1 / every[owners] - is_right / good[owners])
        value = shares @ np.log(every / good) + weights @ (weights / variances) / 2
        return value, matrix.T @ slopes + weights / variances

    start = np.zeros(matrix.shape[1])
    weights = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    return {n: round(w, 2) for n, w in zip(names, weights.tolist(), strict=False) if abs(w) >= 0.05}


def _scores(gold: list[Document]) -> SetCounts:
    return score_abbreviations(list(zip(gold, find_abbreviations(gold), strict=True)))


def _report(name: str, counts: SetCounts) -> None:
    rates = f"precision {counts.precision:.2%}, recall {counts.recall:.2%}, F1 {counts.f1:.2%}"
    print(f"{name}: {rates} ({counts.gold} pairs)")


def _lines(table: Mapping[str, object]) -> str:
    """An entry a line, so that a change is easy to read."""
    return ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
