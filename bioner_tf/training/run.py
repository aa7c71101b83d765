"""Train a model from files or documents. `bioner train` only passes its options on to here."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bioner_tf.core import config as settings
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import claim_tensorflow, start_tensorflow
from bioner_tf.core.stage_names import in_order
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats import ReadOptions, read_annotated
from bioner_tf.files.stored import MANIFEST, model_folder, reading
from bioner_tf.training.devices import make_strategy
from bioner_tf.training.renaming import with_common_labels

logger = logging.getLogger(__name__)

type StrPath = str | os.PathLike[str]
type Source = StrPath | Corpus | Iterable[Document]


@dataclass(frozen=True)
class Trained(os.PathLike[str]):
    """A finished run. It stands for its folder, so `Tagger.load` takes it.

    Args:
        folder: holds the model.
        validation_f1: of the epoch that was kept, from 0 to 1.
        best_epoch: that epoch, counted from 1.
        epochs: how many were run.
        vectors: the name of the word vectors' file, or None where the table started at random.
        coverage: the share of the corpora's tokens that those vectors cover.
        relation_f1: of the related pairs in validation, or None if no relations were learnt.
    """

    folder: Path
    validation_f1: float
    best_epoch: int
    epochs: int
    vectors: str | None
    coverage: float
    relation_f1: float | None = None

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    corpora: Source | Iterable[Source],
    output: StrPath,
    *,
    dev: Source | None = None,
    vectors: StrPath | None = None,
    frozen_vectors: bool = False,
    recipe: str = settings.RECIPES[0],
    variant: str | None = None,
    epochs: int = settings.TrainConfig.epochs,
    seed: int = settings.TrainConfig.seed,
    parent: StrPath | None = None,
    strategy: str | None = None,
    format: str | ReadOptions | None = None,
    renames: Mapping[str, str] | None = None,
    stages: str | Iterable[str] | None = None,
) -> Trained:
    """Train a model into a folder, or go on with the same run there.

    Args:
        corpora: an annotated file or folder, some documents or a `Corpus`; or a list of those.
            Each of several corpora is taken to mark only the labels that occur in it.
        output: the model's folder.
        dev: what to validate on. By default, the recipe holds out a part of each corpus.
        vectors: a GloVe or word2vec file. By default, the bundled model's vectors.
        frozen_vectors: leave the vectors as they are, also in the "paper" recipe.
        recipe: "best", "text" or "paper".
        variant: a row of the paper's Table 2. By default, the full model.
        epochs: the most to run.
        seed: sets the initial weights, dropout and the order of sentences.
        parent: a model to fine-tune: a folder, or a bundled model's name.
        strategy: "mirrored" for all local GPUs, or "tpu".
        format: of the files, where their names and content do not tell; or `ReadOptions`.
        renames: new names for labels of entities or of relations, as `--map` gives them.
        stages: those that the model runs after the entities. By default the parent's, and
            "relate" if the corpora have relations.
    """
    folder = Path(output)
    if parent and variant:
        raise BionerError("fine-tuning (--from) keeps that model's shape; leave out --variant")
    if parent and model_folder(parent).resolve() == folder.resolve():
        raise BionerError("fine-tuning writes a new model; name another --output", folder)
    shape, config = settings.recipe(recipe, variant or settings.FULL_MODEL)
    config = dataclasses.replace(config, epochs=epochs, seed=seed)
    chosen = None if stages is None else in_order(stages)
    # Mistakes in the files show before TensorFlow's slow start.
    read = [_corpus(source, format) for source in _sources(corpora)]
    held_out = None if dev is None else _corpus(dev, format)

    start_tensorflow()
    claim_tensorflow()
    from bioner_tf.model.folder import load_model
    from bioner_tf.training.later_stages import LaterStages
    from bioner_tf.training.loop import fit
    from bioner_tf.training.plan import plan_job

    devices = make_strategy(strategy)
    ancestor = load_model(parent) if parent else None
    inherited = ancestor.vocabulary.labels if ancestor else ()
    read = with_common_labels([*read, *filter(None, [held_out])], renames or {}, inherited)
    held_out = held_out and read.pop()
    job = plan_job(read, held_out, shape, config, folder, vectors, frozen_vectors, ancestor)
    job = dataclasses.replace(job, later=LaterStages.plan(chosen, read, held_out))
    model = fit(job, folder, devices)
    with reading(folder / MANIFEST):
        history, best = model.provenance["epochs"], model.provenance["best_epoch"]
        f1 = history[best - 1]["validation_f1"]
        relation_f1 = model.provenance.get("later_stages", {}).get("relation_f1")
    if not f1:
        logger.warning("the model finds no validation entity; train anew, longer or on more text")
    name = job.vectors.name if job.vectors else None
    coverage = job.coverage(model.vocabulary)
    return Trained(folder, f1, best, len(history), name, coverage, relation_f1)


def _sources(corpora: Source | Iterable[Source]) -> list[Source]:
    """One item for each corpus. Documents that stand loose in the list form one together."""
    if isinstance(corpora, str | os.PathLike | Corpus):
        return [corpora]
    items = list(corpora)
    documents = [item for item in items if isinstance(item, Document)]
    others = [item for item in items if not isinstance(item, Document)]
    return [*others, documents] if documents or not others else others


def _corpus(source: Source, format: str | ReadOptions | None) -> Corpus:
    if isinstance(source, str | os.PathLike):
        return Corpus(read_annotated(source, format))
    corpus = source if isinstance(source, Corpus) else Corpus(source)
    documents = list(corpus.documents)
    if isinstance(corpus.labels, str) or not all(isinstance(d, Document) for d in documents):
        raise TypeError(
            "a corpus holds Document values, such as `read_annotated(path)` gives, "
            "and its labels are a list of names"
        )
    return dataclasses.replace(corpus, documents=[trimmed(document) for document in documents])
