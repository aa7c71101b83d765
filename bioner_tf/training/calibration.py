"""Platt scaling: the CRF's marginals are overconfident, so their log-odds are rescaled."""

from collections.abc import Sequence

import numpy as np

from bioner_tf.core.documents import Sentence, Span
from bioner_tf.model.model import Model
from bioner_tf.model.pipeline import Pipeline


def calibrate(model: Model, held_out: Sequence[Sentence]) -> tuple[float, float]:
    """The slope and intercept that fit an uncalibrated `model` to the `held_out` sentences."""
    labels, scores, correct = model.vocabulary.labels, [], []
    for row, start, end, label, score in Pipeline(model).tag_sentences(held_out).records():
        if held_out[row].annotates(labels[label]):
            scores.append(score)
            correct.append(Span(start, end, labels[label]) in held_out[row].spans)
    return fit_platt(np.array(scores, np.float64), np.array(correct, np.float64))


def fit_platt(scores: np.ndarray, correct: np.ndarray) -> tuple[float, float]:
    """Logistic regression on the log-odds. A prior at (1, 0) keeps a tiny sample harmless.

    Args:
        scores: each prediction's raw probability.
        correct: 1 for each right prediction, and 0 for each wrong one.
    """
    features = np.stack([np.log(scores / (1 - scores)), np.ones_like(scores)], axis=1)
    prior = np.array([1.0, 0.0])
    # The curvature never exceeds this, so these steps cannot overshoot as Newton's can.
    step = np.linalg.inv(features.T @ features / 4 + np.eye(2))
    weights = prior
    for _ in range(1000):
        predicted = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        weights = weights - step @ (features.T @ (predicted - correct) + weights - prior)
    # A slope below zero would rank entities backwards.
    return max(float(weights[0]), 0.0), float(weights[1])
