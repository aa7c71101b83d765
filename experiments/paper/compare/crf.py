"""Comparison 2: our CRF layer gives the answers of tensorflow-addons."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bioner_tf.layers import CRF
from experiments.paper.compare.checks import TOLERANCE, Check, relative_difference
from experiments.peers import environments

SIZES = {"cases": 100, "tags": 21, "steps": 30}

Case = Mapping[str, Any]


def _our_answers(case: Case) -> dict[str, np.ndarray]:
    emissions = tf.constant(case["emissions"], tf.float32)
    mask = tf.sequence_mask(case["lengths"], emissions.shape[1])
    crf = CRF()
    crf.build(emissions.shape)
    crf.transitions.assign(case["transitions"])
    with tf.GradientTape() as tape:
        tape.watch(emissions)
        log_likelihoods = crf.log_likelihood(emissions, tf.constant(case["tags"]), mask)
    gradients = tape.gradient(log_likelihoods, [emissions, crf.transitions])
    return {
        "log_likelihoods": log_likelihoods.numpy(),
        "emission_gradients": tf.convert_to_tensor(gradients[0]).numpy(),
        "transition_gradients": gradients[1].numpy(),
        "paths": crf(emissions, mask=mask).numpy().argmax(axis=-1),
    }


def check_cases(cases: Sequence[Case]) -> list[Check]:
    pairs = [(_our_answers(case), case) for case in cases]

    def worst(name: str) -> float:
        return float(np.max([relative_difference(ours[name], case[name]) for ours, case in pairs]))

    other_paths = sum((ours["paths"] != case["paths"]).any(axis=1).sum() for ours, case in pairs)
    return [
        Check("log-likelihoods", worst("log_likelihoods"), TOLERANCE),
        Check("gradients of the emissions", worst("emission_gradients"), TOLERANCE),
        Check("gradients of the transitions", worst("transition_gradients"), TOLERANCE),
        Check("rows with another Viterbi path", int(other_paths), 0),
    ]


def compare() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "answers.json")
        environments.run(
            "addons", "experiments.paper.compare.addons_answers", output=output, **SIZES
        )
        answers = json.loads(output.read_text())
    return {"addons": answers["version"], **SIZES, "checks": check_cases(answers["cases"])}
