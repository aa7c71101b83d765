"""The training loop."""

import dataclasses
import importlib.metadata
import itertools
import logging
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bioner_tf.core.config import TagRule
from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.data.scoring import Scores, score_tags
from bioner_tf.data.tags import OUTSIDE, parse_tag, spans_to_tags
from bioner_tf.files.stored import MANIFEST
from bioner_tf.model.folder import load_model, save_model
from bioner_tf.model.model import Model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.model.write_faults import tensorflow_writing
from bioner_tf.training import checkpoint
from bioner_tf.training.calibration import calibrate
from bioner_tf.training.examples import Examples
from bioner_tf.training.initial import initial_model
from bioner_tf.training.job import Job
from bioner_tf.training.sampling import epoch_batches
from bioner_tf.training.step import TrainStep

logger = logging.getLogger(__name__)

CURVES = "tensorboard"
# A job that ends sooner than this says nothing on standard error.
_QUIET_SECONDS = 30

# More figures for an epoch's record, from the model as that epoch left it.
Measure = Callable[[Pipeline], dict[str, float]]


def fit(
    job: Job,
    folder: Path,
    strategy: tf.distribute.Strategy | None = None,
    measure: Measure | None = None,
) -> Model:
    """Train into `folder`, or go on with the same job there, and return the best epoch's model.

    Args:
        job: what to train.
        folder: gets a checkpoint after each epoch, and at last the model.
        strategy: the devices to share each batch among. By default, one.
        measure: gives more figures for each epoch's record.
    """
    identity = job.identity()
    with checkpoint.claim_folder(folder):
        if (folder / MANIFEST).exists():
            model = load_model(folder)
            checkpoint.check_same_run(model.provenance, identity, folder)
            if later := model.provenance.get("later_stages"):  # Older runs have no such record.
                checkpoint.check_same_run(later, job.later.identity(), folder)
            logger.info("%s: this run had finished already", folder)
        else:
            with (strategy or tf.distribute.get_strategy()).scope():
                model = initial_model(job)
                step = TrainStep(model, job.train)
            progress = _run_epochs(job, identity, model, step, folder, measure)
            provenance = identity | {
                "release": importlib.metadata.version("bioner-tf"),
                "best_epoch": progress.best_epoch,
                "epochs": progress.history,
            }
            calibration = calibrate(model, job.examples.validation)
            model = dataclasses.replace(model, calibration=calibration, provenance=provenance)
            model = job.later.added_to(model, job.parent, job.train.seed)
            save_model(model, folder)
        (folder / checkpoint.CHECKPOINT).unlink(missing_ok=True)
    return model


def validate(pipeline: Pipeline, examples: Examples, rule: TagRule) -> Scores:
    """Score the validation sentences, each on the labels that its corpus marks.

    Args:
        pipeline: runs the model.
        examples: holds the sentences.
        rule: how to count ill-formed tags.
    """
    sentences = examples.validation
    gold = (spans_to_tags(s.spans, len(s.tokens), "iob2") for s in sentences)
    predicted = (
        [tag if sentence.annotates(parse_tag(tag)[1]) else OUTSIDE for tag in tags]
        for sentence, tags in zip(sentences, pipeline.predict_tags(sentences), strict=True)
    )
    return score_tags(zip(gold, predicted, strict=True), rule, examples.unreachable)


def _run_epochs(
    job: Job,
    identity: Mapping[str, Any],
    model: Model,
    step: TrainStep,
    folder: Path,
    measure: Measure | None,
) -> checkpoint.Progress:
    config, weights, state = job.train, step.weights, step.state()
    progress = checkpoint.restore_checkpoint(folder, identity, state)
    if progress.history:
        logger.info("%s: going on after epoch %d", folder, len(progress.history))
    checkpoint.save_checkpoint(folder, identity, progress, state)
    pipeline = Pipeline(model)
    with tensorflow_writing(folder):
        curves = tf.summary.create_file_writer(str(folder / CURVES))
    began = time.monotonic()

    while (done := len(progress.history)) < min(
        config.epochs, progress.best_epoch + config.patience
    ):
        epoch, epoch_began = done + 1, time.monotonic()
        step.optimizer.learning_rate.assign(config.learning_rate * config.decay**done)
        figures = {"loss": _run_epoch(job, step, epoch)}
        latest = _values(weights)
        _assign(weights, _values(step.optimizer.averages))
        figures["validation_f1"] = validate(pipeline, job.examples, config.tag_rule).overall.f1
        figures |= measure(pipeline) if measure else {}
        seconds = round(time.monotonic() - epoch_began, 1)
        progress.history.append({"epoch": epoch, **figures, "seconds": seconds})
        if progress.best_epoch == epoch:
            progress.best_weights = _values(weights)
        _assign(weights, latest)

        with tensorflow_writing(folder), curves.as_default(step=epoch):
            for name, value in figures.items():
                tf.summary.scalar(name, value)
            curves.flush()
        checkpoint.save_checkpoint(folder, identity, progress, state)
        if time.monotonic() - began > _QUIET_SECONDS:
            logger.info(
                "epoch %d: loss %.3f, validation F1 %.2f (best: epoch %d), %.0f s",
                *(epoch, figures["loss"], 100 * figures["validation_f1"]),
                *(progress.best_epoch, seconds),
            )

    curves.close()
    _assign(weights, progress.best_weights)
    return progress


def _values(variables: Mapping[str, tf.Variable]) -> dict[str, np.ndarray]:
    return {name: variable.numpy() for name, variable in variables.items()}


def _assign(weights: Mapping[str, tf.Variable], values: Mapping[str, np.ndarray]) -> None:
    for name, value in values.items():
        weights[name].assign(value)


def _run_epoch(job: Job, step: TrainStep, epoch: int) -> float:
    """The mean loss of the epoch's batches."""
    sentences, config = job.examples.train, job.train
    passes = math.ceil(config.min_epoch_batches / math.ceil(len(sentences) / config.batch_size))
    batches = [
        batch
        for number in range((epoch - 1) * passes + 1, epoch * passes + 1)
        for batch in epoch_batches(len(sentences), config.batch_size, config.seed, number)
    ]
    with progress_bars() as bars:
        shown = bars.track(batches, description=f"epoch {epoch} of at most {config.epochs}")
        # Running text has no marks, so every other batch learns to do without them.
        views = itertools.cycle([sentences, job.examples.unmarked_train])
        losses = (step([view[i] for i in batch]) for batch, view in zip(shown, views, strict=False))
        loss = sum(losses) / len(batches)
    step.settle()
    if not math.isfinite(loss):
        raise BionerError(f"the loss of epoch {epoch} is {loss}; check the scale of the vectors")
    return loss
