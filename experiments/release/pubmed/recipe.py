"""Train on seven corpora at once, then once more on BioRED and its nearest kin, for its borders."""

import dataclasses
import json
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from bioner_tf.core.config import recipe
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Sentence
from bioner_tf.files.output import write_text
from bioner_tf.model.model import Model
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.folding import fold
from bioner_tf.text.tokenizer import Tokenizer
from bioner_tf.training import loop
from bioner_tf.training.examples import Examples, prepare_examples
from bioner_tf.training.job import Job, corpus_vectors
from experiments.datasets import annotated, jnlpba
from experiments.harness.training import halved
from experiments.release.pubmed import text
from experiments.release.pubmed.augmentation import Augmenter
from experiments.release.pubmed.names import names_to_swap, read_names
from experiments.release.subword_vectors import train_vectors

VECTORS, NAMES = "subword.txt", "names.json"
_VECTOR_PASSES = 3
_MOST_WORDS = 100_000
# A word that occurs this often is no news to the model.
_COMMON = 10
# The corpora beside BioRED, and how many documents of each. Those of species and cell lines are
# left out, since they contradict it: "patients" is no species in them, "fibroblasts" a cell line.
_CORPORA = {
    "bc5cdr": None,
    "drugprot": 1_200,
    "gnormplus": None,
    "ncbi-disease": None,
    "nlm-gene": None,
    "tmvar3": None,
}
# BioRED's abstracts and guidelines come from these.
_KIN = ("bc5cdr", "nlm-gene", "tmvar3")

type Names = Mapping[str, Sequence[text.Tokens]]


def prepare(abstracts: Sequence[str], folder: Path) -> None:
    """Write the names to swap in and the word vectors into `folder`, from the files `abstracts`."""
    sentences = text.tokens_of(text.training_text(abstracts))
    dev = text.tokens_of([*annotated.read("biored", "dev"), *jnlpba.token_split()[1]])
    counts = Counter(token for part in (sentences, dev) for tokens in part for token in tokens)
    common = {word.lower() for word, count in counts.items() if count >= _COMMON}
    swaps = names_to_swap(read_names(), common)
    cut = Tokenizer().tokens(encode_texts(name for name, _ in swaps))
    tokens: list[list[str]] = [[] for _ in swaps]
    for row, token in zip(cut.rows.numpy(), map(bytes.decode, cut.strings.numpy()), strict=True):
        tokens[row].append(fold(token) or token)
    names = defaultdict(list)
    for own, (_, label) in zip(tokens, swaps, strict=True):
        names[label].append(own)
    write_text(folder / NAMES, json.dumps(names))
    train_vectors(text.vector_lines(sentences), _VECTOR_PASSES, folder / VECTORS)


def train(folder: Path, seed: int) -> tuple[Model, Model]:
    """The models after each step for this `seed`, in the `folder` that `prepare` wrote."""
    shape, config = recipe("best")
    shape = dataclasses.replace(shape, char_units=80, dropout=0.4)
    config = dataclasses.replace(config, frequent_words=_MOST_WORDS, seed=seed)
    dev = Corpus(annotated.read("biored", "dev"))
    biored = prepare_examples([Corpus(annotated.training("biored"))], dev, config, True)
    wide, narrow = mixes(biored, json.loads((folder / NAMES).read_bytes()), seed)
    vectors = halved(corpus_vectors(folder / VECTORS, wide, config))

    first = dataclasses.replace(config, epochs=6, decay=0.8)
    parent = loop.fit(Job(wide, shape, first, vectors), folder / f"wide-{seed}")
    second = dataclasses.replace(config, epochs=5, learning_rate=0.001, decay=0.7)
    job = Job(narrow, parent.network.config, second, vectors, parent=parent)
    return parent, loop.fit(job, folder / f"narrow-{seed}")


def mixes(biored: Examples, names: Names, seed: int) -> tuple[Examples, Examples]:
    """The examples of the two steps: `biored`'s, the other corpora's, and variations on both.

    Args:
        biored: its training and dev sentences.
        names: by label, to swap mentions for.
        seed: draws the variations.
    """
    draws = random.Random(seed)
    others = {corpus: _sentences(corpus, count) for corpus, count in _CORPORA.items()}
    # It marks variants alone, so a sentence without one says little.
    others["tmvar3"] = [s for s in others["tmvar3"] if s.spans or draws.random() < 0.2]
    rest = [sentence for own in others.values() for sentence in own]
    kin = [sentence for corpus in _KIN for sentence in others[corpus]]
    augmenter, main = Augmenter(names, draws), biored.train
    wide = [
        *(*main, *main, *augmenter.variations(main, swapped=1, capitals=0.4, lower_case=0.3)),
        *(*rest, *augmenter.variations(rest, swapped=0.3, capitals=0.06, lower_case=0.04)),
    ]
    narrow = [
        *(*main, *main, *augmenter.variations(main, swapped=0.7, capitals=0.4, lower_case=0.3)),
        *augmenter.some(kin, 0.5),
    ]
    return dataclasses.replace(biored, train=wide), dataclasses.replace(biored, train=narrow)


def _sentences(corpus: str, count: int | None) -> list[Sentence]:
    labels = frozenset(annotated.SOURCES[corpus].labels)
    sentences = text.sentences_of(annotated.training(corpus)[:count])
    return [sentence._replace(labels=labels) for sentence in sentences]
