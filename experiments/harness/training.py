"""The experiments' one way into the package's training. It starts TensorFlow only when called."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document, Sentence
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.vectors.tables import WordVectors

if TYPE_CHECKING:
    from bioner_tf.model.model import Model


def fit(
    documents: list[Document],
    shape: ModelConfig,
    config: TrainConfig,
    folder: Path,
    vector_file: Path | None,
    extra_words: Sequence[str] = (),
    in_half_precision: bool = False,
) -> tuple[Model, WordVectors | None]:
    """Train or resume a model. Return it, and the pretrained vectors that it started from.

    Args:
        documents: the corpus, of which `config` holds a share out for validation.
        shape: the network.
        config: the recipe.
        folder: gets the checkpoint, and then the model.
        vector_file: None stands for the bundled model's vectors. A random table needs neither.
        extra_words: more words that get a row of the table, though training never sees them.
        in_half_precision: round the vectors first, so that a frozen table is stored in half the
            space and loses nothing.
    """
    start_tensorflow()
    from bioner_tf.training import loop
    from bioner_tf.training.examples import prepare_examples
    from bioner_tf.training.job import Job, corpus_vectors

    examples = prepare_examples([Corpus(documents)], None, config, shape.splits_tokens)
    if not shape.pretrained_words:
        vectors = None
    elif vector_file:
        vectors = corpus_vectors(vector_file, examples, config, extra_words)
    else:
        vectors = word_table(load(None))
    if vectors and in_half_precision:
        vectors = halved(vectors)
    return loop.fit(Job(examples, shape, config, vectors, extra_words), folder), vectors


def halved(vectors: WordVectors) -> WordVectors:
    """The `vectors`, rounded to what half precision holds."""
    return dataclasses.replace(vectors, table=vectors.table.astype(np.float16).astype(np.float32))


def load(folder: Path | None) -> Model:
    """The model in `folder`, or with None the bundled one."""
    start_tensorflow()
    from bioner_tf.model.folder import load_model

    return load_model(folder)


def word_table(model: Model) -> WordVectors:
    """The words and rows of a `model` that started from pretrained vectors."""
    from bioner_tf.training.job import vectors_of

    return vectors_of(model)


def predict_tags(
    model: Model, sentences: Sequence[Sequence[str]], constrained: bool | None = None
) -> list[list[str]]:
    """The tags as they are decoded, well formed or not.

    Args:
        model: a trained model.
        sentences: in the model's own tokens.
        constrained: whether to decode legal IOBES only. None is the model's own setting.
    """
    from bioner_tf.model.pipeline import Pipeline

    head = model.network.tag_head
    own = head.config
    if constrained is not None:
        head.config = dataclasses.replace(own, constrained=constrained)
    try:
        return Pipeline(model).predict_tags([Sentence(tuple(tokens)) for tokens in sentences])
    finally:
        head.config = own
