"""Measures how well a model's entities agree within an abstract, and learns the stage's weights."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bioner_tf.core.documents import Document
from bioner_tf.files.output import write_text
from bioner_tf.stages.abbreviations import find_abbreviations
from bioner_tf.stages.agreement.odds import LEARNT, Evidence, judge_by
from bioner_tf.stages.consistency import consistent, make_consistent
from experiments.datasets import annotated
from experiments.release.scores import reliability_of, scores_of

# A gold document, and the same with a model's entities and its abbreviations.
type Case = tuple[Document, Document]

# A place starts out as likely as the string's votes make it. The examples move it from there.
_PRIOR = dict.fromkeys(Evidence._fields, 0.0) | {
    "bias": -1.0,
    "share": 2.0,
    "own": 0.3,
    "long_agrees": 1.0,
    "short_agrees": 1.0,
}
_PRIOR_STRENGTH = 2.0
_ROUNDS = 2
_FOLDS = 4


def inconsistent_share(documents: Iterable[Document]) -> tuple[float, int]:
    """The share of the repeated strings that are tagged inconsistently, and how many repeat.

    A string counts in each of the `documents` in which it is tagged at least once, and occurs at
    least twice at token borders outside longer entities. It is inconsistent unless each of those
    occurrences is an entity with the same label. This shares no code with the stage.
    """
    repeated = inconsistent = 0
    for document in documents:
        labels = {(entity.start, entity.end): entity.label for entity in document.entities}
        for string in {entity.text for entity in document.entities}:
            before = r"(?<![^\W_])" if string[0].isalnum() else ""
            after = r"(?![^\W_])" if string[-1].isalnum() else ""
            matches = re.finditer(before + re.escape(string) + after, document.text)
            found = [
                labels.get(match.span())
                for match in matches
                if not any(
                    a <= match.start() and match.end() <= b and b - a > len(string)
                    for a, b in labels
                )
            ]
            repeated += len(found) > 1
            inconsistent += len(set(found)) > 1
    return inconsistent / max(repeated, 1), repeated


def check(model: str, learn: bool) -> None:
    """The arguments are the flags of `experiments.consistency`."""
    # These load TensorFlow, which the rest of this file does without.
    from bioner_tf import Tagger
    from bioner_tf.stages.entities import EntityStage

    find_entities = EntityStage.of(Tagger.load(model).model)

    def report(name: str, cases: Sequence[Case]) -> None:
        f1, error = scores_of(cases)["overall"]["f1"], reliability_of(cases)["error"]
        print(f"BioRED dev, {name}: F1 {f1:.2%}, calibration error {error:.3f}")

    gold = annotated.read("biored", "dev")
    cases = list(zip(gold, find_abbreviations(find_entities(gold)), strict=True))
    if learn:
        learnt = {"format_version": 1, "weights": fit(cases)}
        write_text(LEARNT, json.dumps(learnt, indent=1) + "\n")
    report("without the stage", cases)
    report("with it", [(own, *make_consistent([found])) for own, found in cases])
    report("with it, cross-validated", _cross_validated(cases))
    # Only the texts of these test sets are read.
    unseen = annotated.read("ncbi-disease", "test") + annotated.bc5cdr_test()
    print(f"{len(unseen)} unseen abstracts:")
    stages = {
        "entities": find_entities,
        "abbreviations": find_abbreviations,
        "consistency": make_consistent,
    }
    for name, stage in stages.items():
        start = time.process_time()
        unseen = stage(unseen)
        cost = 1e6 * (time.process_time() - start) / len(unseen)
        share, count = inconsistent_share(unseen)
        print(f"  {name}: {cost:.0f} µs of CPU each, then {share:.1%} of {count} inconsistent")


def _cross_validated(cases: Sequence[Case]) -> list[Case]:
    """The `cases` after the stage, each with weights that were learnt without it."""
    after = []
    for fold in range(_FOLDS):
        judge = judge_by(fit([case for n, case in enumerate(cases) if n % _FOLDS != fold]))
        after += ((gold, consistent(found, judge)) for gold, found in cases[fold::_FOLDS])
    return after


def fit(cases: Sequence[Case]) -> dict[str, float]:
    """The weights that best predict the disputed places of the `cases`."""
    weights = _PRIOR
    # Which places are disputed depends a little on how the longer strings were settled.
    for _ in range(_ROUNDS):
        rows = [row for case in cases for row in _disputes(case, weights)]
        weights = _regression(*map(np.array, zip(*rows, strict=True)))
    return weights


def _disputes(case: Case, weights: Mapping[str, float]) -> list[tuple[Evidence, bool, float]]:
    """Each disputed place's evidence, whether the label is right there, and how much it counts."""
    gold, found = case
    right = {(entity.start, entity.end, entity.label) for entity in gold.entities}
    judge, by_string = judge_by(weights), defaultdict(list)

    def record(evidence: Evidence, start: int, end: int, label: str) -> float:
        by_string[gold.text[start:end], label].append((evidence, (start, end, label) in right))
        return judge(evidence, start, end, label)

    consistent(found, record)
    # A string's places are mostly right or wrong together, so ten of them are not ten examples.
    return [(*row, len(rows) ** -0.5) for rows in by_string.values() for row in rows]


def _regression(features: np.ndarray, right: np.ndarray, shares: np.ndarray) -> dict[str, float]:
    prior = np.array(list(_PRIOR.values()))
    weights, stiffness = prior, _PRIOR_STRENGTH * np.eye(len(prior))
    # The curvature never exceeds this, so these steps cannot overshoot.
    step = np.linalg.inv(features.T * shares @ features / 4 + stiffness)
    for _ in range(200):
        errors = shares * (1 / (1 + np.exp(-features @ weights)) - right)
        weights = weights - step @ (features.T @ errors + stiffness @ (weights - prior))
    return dict(zip(_PRIOR, weights.round(3).tolist(), strict=True))
