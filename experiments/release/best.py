"""The `best` recipe on JNLPBA, scored on the corpus's tokens and on running text."""

import dataclasses
import json
from pathlib import Path

from bioner_tf.core.config import ModelConfig, TrainConfig, recipe
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.training.sampling import hold_out
from experiments.datasets import jnlpba
from experiments.harness import results, training
from experiments.release.scores import scores_of, tagged

# In half precision, as many rows of 200 as fit the package.
_MOST_WORDS = 80_000


def _changed_recipe(changes: list[str]) -> tuple[ModelConfig, TrainConfig]:
    shape, config = recipe("best")
    config = dataclasses.replace(config, frequent_words=_MOST_WORDS)
    for name, _, text in (change.partition("=") for change in changes):
        try:
            value = json.loads(text)
        except ValueError:
            raise BionerError(f"write {name}'s value as JSON, such as 0.2 or false") from None
        if hasattr(shape, name):
            shape = dataclasses.replace(shape, **{name: value})
        elif hasattr(config, name):
            config = dataclasses.replace(config, **{name: value})
        else:
            raise BionerError(f"no setting is named {name}; they are in bioner_tf/core/config.py")
    return shape, config


def train_best(vectors: str | None, name: str, change: list[str], output: str, test: bool) -> None:
    """The arguments are the flags of `experiments.best`."""
    commit = results.current_commit()
    shape, config = _changed_recipe(change)
    documents = jnlpba.in_order()
    _, held_out = hold_out(list(read_inputs(jnlpba.text_folder("train"))), config.validation_share)
    scored = {"validation_text": held_out}
    if test:
        scored["test"] = list(read_inputs(jnlpba.test_file()))
        scored["test_text"] = list(read_inputs(jnlpba.text_folder("test")))

    folder = Path(output, f"{name}-{config.seed}")
    vector_file = Path(vectors) if vectors else None
    model, _ = training.fit(documents, shape, config, folder, vector_file, in_half_precision=True)
    from bioner_tf.tagger import Tagger

    tagger = Tagger(model)
    result = results.describe_run(name, commit, model.provenance)
    result |= {key: scores_of(tagged(tagger, gold)) for key, gold in scored.items()}
    results.write_result(folder.with_name(f"{folder.name}.json"), result)
