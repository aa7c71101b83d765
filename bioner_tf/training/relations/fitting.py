"""Fit a relation head to some corpora, and calibrate it."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import keras
import numpy as np

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.model.model import Model
from bioner_tf.model.relations.head import HeadConfig
from bioner_tf.model.relations.judge import Judge
from bioner_tf.model.relations.part import Calibration, RelationPart
from bioner_tf.text.batching import in_batches
from bioner_tf.training.calibration import fit_platt
from bioner_tf.training.relations import examples
from bioner_tf.training.relations.step import RelationStep

# A small corpus is repeated until it has made this many updates for each of its passes.
_LEAST_BATCHES = 10
# With fewer validation relations, the usual threshold is safer than their best one.
_LEAST_RELATIONS = 30


class RelationCorpus(NamedTuple):
    """Documents that mark the relations between their entities.

    Args:
        documents: two of their concepts with no relation are taken to have none, if the corpus
            has relations between entities of those two labels.
        passes: how often each is learnt from.
    """

    documents: Sequence[Document]
    passes: int = 24


def fit_head(
    model: Model, corpora: Sequence[RelationCorpus], seed: int, members: int = 1
) -> RelationPart:
    """Train a head on a model's states. It is not yet calibrated.

    Args:
        model: its weights do not change.
        corpora: each has a relation that can be learnt. Where several have relations between the
            same two labels, the head follows the first, and the others only help it to learn.
        seed: sets the initial weights, dropout and the order of batches.
        members: how many scorers to average. Each takes its time in training and in use.
    """
    config, allowed = _shape([examples.typed_relations(corpus.documents) for corpus in corpora])
    config = dataclasses.replace(config, members=members)
    principal = examples.principal_readouts(model, corpora[0].documents)
    entities = examples.reader(model, principal)
    random = np.random.default_rng(seed)
    plan: list[tuple[float, int, examples.Batch]] = []
    for number, (documents, passes) in enumerate(corpora):
        if not (batches := list(examples.make_batches(documents, entities, config))):
            raise BionerError("no relation of a corpus joins two mentions in its text; check them")
        passes *= math.ceil(_LEAST_BATCHES / len(batches))
        order = np.concatenate([random.permutation(len(batches)) for _ in range(passes)])
        # Each corpus is spread evenly over the run.
        plan += [((at + 0.5) / len(order), number, batches[i]) for at, i in enumerate(order)]
    plan.sort(key=lambda each: each[:2])

    keras.utils.set_random_seed(seed)
    step = RelationStep(config, principal, allowed, len(plan))
    with progress_bars() as bars:
        loss = sum(
            step(batch, number) for _, number, batch in bars.track(plan, description="relations")
        )
    if not math.isfinite(loss):
        raise BionerError(f"the relations' loss is {loss}; check the scale of the vectors")
    weights = {name: weight.numpy() for name, weight in step.head.named_weights().items()}
    return RelationPart(config, step.readouts(), weights, allowed)


def calibrate_head(
    model: Model, part: RelationPart, documents: Sequence[Document]
) -> tuple[Calibration, float]:
    """The calibration that fits held-out documents, and the F1 of their related pairs under it.

    The threshold gives the best sum of two F1s: of the pairs, and of the pairs with their labels.

    Args:
        model: the one that the head was trained on.
        part: the head.
        documents: with the right relations, and with a person's entities or a model's.
    """
    entities, judge = examples.reader(model, part.readouts), Judge(part)
    rows: list[tuple[float, float, bool, bool]] = []
    total = 0
    for some in in_batches(documents):
        verdicts = judge.verdicts(some, entities.states(some), least=0.01)
        for document, own in zip(some, verdicts, strict=True):
            gold = {(frozenset((r.first, r.second)), r.label) for r in document.relations}
            pairs = {pair for pair, _ in gold}
            total += len(pairs)
            for each in own:
                pair = frozenset((each.first, each.second))
                rows.append((each.related, each.right, pair in pairs, (pair, each.kind) in gold))
    related, right, is_related, is_right = np.array(rows, np.float64).reshape(-1, 4).T

    def f1(threshold: float, matches: np.ndarray) -> float:
        is_kept = related >= threshold
        return float(2 * matches[is_kept].sum() / max(is_kept.sum() + total, 1))

    def merit(threshold: float) -> float:
        # F1 is flat and noisy near its peak, so each threshold is judged with its neighbours.
        return sum(f1(t, is_related + is_right) for t in threshold + np.linspace(-0.1, 0.1, 11))

    threshold = Calibration().threshold
    if total >= _LEAST_RELATIONS:
        threshold = max((percent / 100 for percent in range(15, 71)), key=merit)
    is_kept = related >= threshold
    slope, intercept = fit_platt(right[is_kept], is_right[is_kept])
    return Calibration(threshold, slope, intercept), f1(threshold, is_related)


def _shape(typed: Sequence[Sequence[tuple[str, str, str]]]) -> tuple[HeadConfig, np.ndarray]:
    labels = tuple(sorted({label for own in typed for each in own for label in each[:2]}))
    kinds = tuple(kind for kind, _ in Counter(k for own in typed for *_, k in own).most_common())
    allowed = np.zeros((len(typed), len(labels), len(labels), len(kinds)), bool)
    for corpus, own in enumerate(typed):
        for first, second, kind in set(own):
            allowed[corpus, labels.index(first), labels.index(second), kinds.index(kind)] = True
    return HeadConfig(labels, kinds, corpora=len(typed)), allowed
