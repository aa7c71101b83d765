"""Write random CRF cases with tensorflow-addons' answers. It runs in that library's environment.

tests/layers/crf_addons.json is its output for `--cases=4 --tags=4 --steps=5`.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa
from absl import app, flags

FLAGS = flags.FLAGS

# From flat distributions to ones whose probabilities underflow float32.
_SCALES = (0.1, 1, 5, 40)


def _case(index: int) -> dict[str, Any]:
    random = np.random.RandomState(index)
    # The library has a separate code path for batches one step wide.
    steps = 1 if index % 10 == 1 else random.randint(2, FLAGS.steps + 1)
    count = random.randint(2, FLAGS.tags + 1)
    lengths = random.permutation([0, 1, steps, random.randint(steps + 1)]).astype(np.int32)
    tags = random.randint(count, size=(len(lengths), steps)).astype(np.int32)
    emissions, transitions = (
        tf.constant(_SCALES[index % len(_SCALES)] * random.randn(*shape), tf.float32)
        for shape in ((*tags.shape, count), (count, count))
    )
    with tf.GradientTape() as tape:
        tape.watch([emissions, transitions])
        log_likelihoods, _ = tfa.text.crf_log_likelihood(emissions, tags, lengths, transitions)
    gradients = tape.gradient(
        log_likelihoods, [emissions, transitions], unconnected_gradients="zero"
    )
    paths, _ = tfa.text.crf_decode(emissions, transitions, lengths)
    arrays = {
        "emissions": emissions,
        "transitions": transitions,
        "tags": tags,
        "lengths": lengths,
        "log_likelihoods": log_likelihoods,
        "emission_gradients": gradients[0],
        "transition_gradients": gradients[1],
        # Past a row's end, the library's path is arbitrary.
        "paths": paths * tf.sequence_mask(lengths, steps, paths.dtype),
    }
    return {name: tf.convert_to_tensor(array).numpy().tolist() for name, array in arrays.items()}


def main(_: list[str]) -> None:
    cases = [_case(index) for index in range(FLAGS.cases)]
    Path(FLAGS.output).write_text(json.dumps({"version": tfa.__version__, "cases": cases}) + "\n")


if __name__ == "__main__":
    flags.DEFINE_integer("cases", None, "How many batches.", required=True)
    flags.DEFINE_integer("tags", None, "The most tags in a case.", required=True)
    flags.DEFINE_integer("steps", None, "The most steps in a case.", required=True)
    flags.DEFINE_string("output", None, "The JSON file to write.", required=True)
    app.run(main)
