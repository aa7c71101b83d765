"""Train the `best` recipe on JNLPBA, and score it on the corpus's tokens and on running text.

python -m experiments.best --name=no-marks --change=marks_joins=false
"""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from absl import flags

from bioner_tf.core.config import ModelConfig, TrainConfig, recipe
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import score
from bioner_tf.training.sampling import hold_out
from experiments import results, script
from experiments.datasets import jnlpba

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger

FLAGS = flags.FLAGS
flags.DEFINE_string("vectors", None, "A word-vector file. Default: the bundled model's vectors.")
flags.DEFINE_string("name", "best", "Of the run.")
flags.DEFINE_multi_string("change", [], "A setting of the recipe, as NAME=VALUE; seed is one.")
flags.DEFINE_string("output", "runs/best", "Where <name>-<seed>/ and its .json go.")
flags.DEFINE_bool("test", False, "Score the test set too. Only for the finished recipe.")

# In half precision, as many rows of 200 as fit the package.
_MOST_WORDS = 80_000


def _changed_recipe() -> tuple[ModelConfig, TrainConfig]:
    shape, config = recipe("best")
    config = dataclasses.replace(config, frequent_words=_MOST_WORDS)
    for name, _, text in (change.partition("=") for change in FLAGS.change):
        try:
            value = json.loads(text)
        except ValueError:
            raise BionerError(f"write {name}'s value as JSON, such as 0.2 or false") from None
        if hasattr(shape, name):
            shape = dataclasses.replace(shape, **{name: value})
        elif hasattr(config, name):
            config = dataclasses.replace(config, **{name: value})
        else:
            raise BionerError(f"no setting is named {name}; they are in bioner_tf/config.py")
    return shape, config


def _scores(tagger: Tagger, gold: list[Document]) -> dict[str, Any]:
    pairs = zip(gold, tagger.tag(gold), strict=True)
    return score((right.entities, found.entities) for right, found in pairs).as_json()


def main() -> None:
    commit = results.current_commit()
    shape, config = _changed_recipe()
    # In the order of the running text's files, so that both hold out the same abstracts.
    documents = sorted(read_inputs(jnlpba.train_file()), key=lambda document: document.id)
    _, held_out = hold_out(list(read_inputs(jnlpba.text_folder("train"))), config.validation_share)
    scored = {"validation_text": held_out}
    if FLAGS.test:
        scored["test"] = list(read_inputs(jnlpba.test_file()))
        scored["test_text"] = list(read_inputs(jnlpba.text_folder("test")))

    start_tensorflow()
    from bioner_tf.model.folder import load_model
    from bioner_tf.tagger import Tagger
    from bioner_tf.training.corpus import prepare_corpus
    from bioner_tf.training.job import Job, corpus_vectors, vectors_of
    from bioner_tf.training.loop import train

    corpus = prepare_corpus(documents, None, config, shape.splits_tokens)
    if FLAGS.vectors:
        vectors = corpus_vectors(Path(FLAGS.vectors), corpus, config)
    else:
        vectors = vectors_of(load_model())
    # Rounded before training, the table is stored in half the space and loses nothing.
    table = vectors.table.astype(np.float16).astype(np.float32)
    folder = Path(FLAGS.output, f"{FLAGS.name}-{config.seed}")
    model = train(Job(corpus, shape, config, dataclasses.replace(vectors, table=table)), folder)
    result = results.describe_run(FLAGS.name, commit, model.provenance)
    tagger = Tagger(model)
    result |= {name: _scores(tagger, gold) for name, gold in scored.items()}
    results.write_result(folder.with_name(f"{folder.name}.json"), result)


if __name__ == "__main__":
    script.run(main)
