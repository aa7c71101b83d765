"""From what a user asked for to a job: its settings, its sentences and its word vectors."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.errors import BionerError
from bioner_tf.model.folder import load_model
from bioner_tf.model.model import Model
from bioner_tf.training.checkpoint import stored_settings
from bioner_tf.training.examples import Examples, prepare_examples
from bioner_tf.training.job import Job, corpus_vectors, vectors_of
from bioner_tf.vectors.tables import WordVectors


def plan_job(
    corpora: Sequence[Corpus],
    validation: Corpus | None,
    shape: ModelConfig,
    config: TrainConfig,
    folder: Path,
    vectors: str | os.PathLike[str] | None,
    frozen_vectors: bool,
    parent: Model | None,
) -> Job:
    """Work out the job that a call of `train` asks for.

    Args:
        corpora: those to train on.
        validation: the corpus to validate on, or None to hold out a part of each.
        shape: the recipe's network. A parent's, or a stored run's, takes its place.
        config: the recipe's settings. A stored run's take their place.
        folder: the output, which may hold that run.
        vectors: a file of word vectors, or None for the parent's or the bundled ones.
        frozen_vectors: leave them as they are, whatever the recipe says.
        parent: a model to fine-tune, if any.
    """
    if parent:
        shape = parent.network.config
    if not shape.pretrained_words and (vectors or frozen_vectors):
        option = "--vectors" if vectors else "--frozen-vectors"
        raise BionerError(f"this variant learns its own word table; leave out {option}")
    if shape.pretrained_words and not (vectors or parent):
        config = replace(config, adapts_case=True)  # as the bundled vectors need
    shape, config = _as_stored(shape, config, folder)
    if frozen_by_option := frozen_vectors and not shape.frozen_words:
        shape = replace(shape, frozen_words=True)
    examples = prepare_examples(corpora, validation, config, shape.splits_tokens)
    table = _vectors(vectors, parent, examples, config) if shape.pretrained_words else None
    return Job(examples, shape, config, table, parent=parent, frozen_by_option=frozen_by_option)


def _as_stored(
    shape: ModelConfig, config: TrainConfig, folder: Path
) -> tuple[ModelConfig, TrainConfig]:
    """A run goes on with the settings that it began with, whatever its recipe has become since.

    What the user's options set stays, so that other options are still refused as another run.
    """
    if (stored := stored_settings(folder)) is None:
        return shape, config
    variant = {name: getattr(shape, name) for name in ("pretrained_words", "characters", "crf")}
    options = {name: getattr(config, name) for name in ("recipe", "epochs", "seed")}
    return replace(stored[0], **variant), replace(stored[1], **options)


def _vectors(
    path: str | os.PathLike[str] | None,
    parent: Model | None,
    examples: Examples,
    config: TrainConfig,
) -> WordVectors:
    if path is None:
        return vectors_of(parent or load_model())
    if parent and parent.vocabulary.lower_case:  # The new words are looked up as its own are.
        config = replace(config, adapts_case=True)
    vectors = corpus_vectors(Path(path), examples, config)
    if parent and (known := vectors_of(parent)).sha256 != vectors.sha256:
        raise BionerError(
            f"the --from model was trained on other vectors, {known.name}; leave out --vectors",
            path,
        )
    return vectors
