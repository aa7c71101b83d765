"""Write the jobs that `experiments.peers.job` reads, so that every system gets the same input."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from bioner_tf.core.config import VARIANTS, TrainConfig
from bioner_tf.core.documents import Sentence
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.tags import iobes_tags, spans_to_tags
from bioner_tf.files.output import atomic_path
from bioner_tf.training.sampling import epoch_batches, hold_out
from bioner_tf.vectors.tables import WordVectors, read_vectors
from experiments.datasets import downloads, jnlpba
from experiments.peers.job import JOB_FILE, VECTORS_FILE, Example

Splits = Mapping[str, Sequence[Sentence]]

# Only what the peers read, so that another setting does not orphan hours of their training.
_MODEL_SETTINGS = (
    *("pretrained_words", "characters", "crf"),
    *("word_dim", "char_dim", "char_units", "word_units", "dropout"),
)
_TRAINING_SETTINGS = ("learning_rate", "decay", "batch_size", "epochs", "patience", "seed")


def read_sentences(path: Path) -> list[Sentence]:
    return [sentence for document in read_inputs(path) for sentence in to_sentences(document)[0]]


def jnlpba_splits() -> Splits:
    train, validation = hold_out(read_sentences(jnlpba.train_file()), TrainConfig.validation_share)
    return {"train": train, "validation": validation, "test": read_sentences(jnlpba.test_file())}


def spellings(splits: Splits) -> set[str]:
    return {token for split in splits.values() for sentence in split for token in sentence.tokens}


def corpus_vectors(path: str | None, splits: Splits) -> WordVectors:
    """The rows of every spelling, which equals a look-up in the whole file. None is GloVe."""
    return read_vectors(path or downloads.glove_file(), spellings(splits))


def tag_set(splits: Splits) -> tuple[str, ...]:
    return iobes_tags(sorted({span.label for row in splits["train"] for span in row.spans}))


def to_example(sentence: Sentence, tags: Sequence[str]) -> Example:
    names = spans_to_tags(sentence.spans, len(sentence.tokens), "iobes")
    return Example(sentence.tokens, [tags.index(name) for name in names])


def write_job(
    parent: Path,
    variant: str,
    training: TrainConfig,
    splits: Splits,
    vectors: WordVectors | None,
    with_sentences: bool = True,
) -> Path:
    """Return a folder named after the job's content, in which earlier work on it is kept.

    Args:
        parent: where that folder goes.
        variant: a row of Table 2.
        training: the recipe.
        splits: every word in them gets a row of the word table.
        vectors: what the rows start as. A word that they lack starts as zeros.
        with_sentences: or else the job has only settings and vocabularies.
    """
    model = VARIANTS[variant]
    words = sorted(spellings(splits))
    seen = spellings({name: split for name, split in splits.items() if name != "test"})
    content = {
        "model": {name: getattr(model, name) for name in _MODEL_SETTINGS},
        "training": {name: getattr(training, name) for name in _TRAINING_SETTINGS},
        "tags": tag_set(splits),
        "words": words,
        "characters": sorted(set("".join(seen))),
        "splits": {},
        "batches": [],
    }
    if with_sentences:
        for name, split in splits.items():
            content["splits"][name] = [to_example(row, content["tags"]) for row in split]
        for epoch in range(1, training.epochs + 1):
            batches = epoch_batches(len(splits["train"]), training.batch_size, training.seed, epoch)
            content["batches"].append([batch.tolist() for batch in batches])
    if model.pretrained_words:
        content["model"]["word_dim"] = vectors.table.shape[1]
    text = json.dumps(content).encode()
    digest = hashlib.sha256(text)
    if model.pretrained_words:
        rows = dict(zip(vectors.words, vectors.table, strict=True))
        zeros = np.zeros_like(vectors.table[0])
        table = np.array([zeros, *(rows.get(word, zeros) for word in words)])
        digest.update(table.tobytes())

    folder = parent.resolve() / f"{variant}-{training.seed}-{digest.hexdigest()[:8]}"
    if not folder.exists():
        with atomic_path(folder) as draft:
            draft.mkdir()
            (draft / JOB_FILE).write_bytes(text)
            if model.pretrained_words:
                np.save(draft / VECTORS_FILE, table)
    return folder
