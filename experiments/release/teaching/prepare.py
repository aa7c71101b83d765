"""Cut all corpora and abstracts as the models cut text, and write them as the teaching material."""

import array
import dataclasses
import itertools
import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from absl import flags

from bioner_tf.core.config import recipe
from bioner_tf.core.documents import Document
from bioner_tf.core.labels import PUBMED_LABELS
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.tags import iobes_tags, spans_to_tags
from experiments.datasets import annotated, jnlpba
from experiments.datasets.overlap import HeldOut
from experiments.harness import script
from experiments.release.teaching.material import Material, Part

logger = logging.getLogger("bioner_tf.teaching")

_DOCUMENTS_AT_ONCE = 2_000
# A word that occurs this often is no news to the student.
_COMMON = 10


class Collector:
    """Turns one corpus after another into the arrays of a `Material`.

    Args:
        labels: each task's, in the order of its tags.
    """

    def __init__(self, labels: dict[str, list[str]]) -> None:
        self._labels = labels
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._parts: list[Part] = []
        self._tokens, self._marks, self._tags = array.array("i"), bytearray(), bytearray()
        self._sentence_starts, self._document_starts = [0], [0]

    def add(
        self,
        name: str,
        documents: Iterable[Document],
        task: str = "",
        labels: Sequence[str] = (),
        is_dev: bool = False,
    ) -> None:
        """Add the `documents` as a part. The other arguments are those of `Part`."""
        from bioner_tf.training.sentences import cut_documents

        ids = {tag: number for number, tag in enumerate(iobes_tags(self._labels.get(task, ())))}
        first, (_, config) = len(self._document_starts) - 1, recipe("best")
        for batch in itertools.batched(map(trimmed, documents), _DOCUMENTS_AT_ONCE, strict=False):
            for cut in cut_documents(batch, config, splits_tokens=True):
                for tokens, spans, marks, *_ in cut.sentences:
                    self._tokens.extend(map(self._numbers.__getitem__, tokens))
                    self._marks.extend(marks or bytes(len(tokens)))
                    tags = spans_to_tags(spans, len(tokens), "iobes")
                    self._tags.extend(map(ids.__getitem__, tags))
                    self._sentence_starts.append(len(self._tokens))
                if cut.sentences:
                    self._document_starts.append(len(self._sentence_starts) - 1)
        end = len(self._document_starts) - 1
        self._parts.append(Part(name, task, is_dev, list(labels), first, end))
        logger.info("%s: %d documents", name, end - first)

    def material(self, names: dict[str, list[str]]) -> Material:
        """All that was added, with what the vocabularies' `names`, by group, say of it."""
        from bioner_tf.text.batching import encode_texts
        from bioner_tf.text.folding import fold
        from bioner_tf.text.tokenizer import Tokenizer
        from experiments.release.teaching.names import find_matches, names_to_swap

        tokens = np.asarray(self._tokens)
        counts = zip(self._numbers, np.bincount(tokens), strict=True)
        swaps = names_to_swap(names, {word.lower() for word, count in counts if count >= _COMMON})
        cut = Tokenizer().tokens(encode_texts(name for name, _ in swaps))
        name_tokens = [self._numbers[token.decode()] for token in cut.strings.numpy()]
        spellings = [fold(token) or token for token in self._numbers]
        return Material(
            spellings,
            self._parts,
            self._labels,
            tokens,
            marks=np.frombuffer(self._marks, bool),
            tags=np.frombuffer(self._tags, np.uint8),
            matches=find_matches(names, spellings, tokens),
            sentence_starts=np.array(self._sentence_starts),
            document_starts=np.array(self._document_starts),
            name_tokens=np.array(name_tokens, np.int32),
            name_starts=np.searchsorted(cut.rows, np.arange(len(swaps) + 1)),
            name_labels=np.array([self._labels["pubmed"].index(label) for _, label in swaps]),
        )


def prepare(abstracts: list[str], folder: str) -> None:
    """The arguments are this script's flags."""
    start_tensorflow()
    from experiments.release.teaching.names import read_names

    names = read_names()
    jnlpba_train, jnlpba_dev = jnlpba.token_split()
    # Both models stand on one language model, so neither's held-out text may reach any part.
    held_out = annotated.held_out(), HeldOut([*jnlpba_dev, *read_inputs(jnlpba.test_file())])

    def usable(documents: Iterable[Document]) -> Iterable[Document]:
        return (d for d in documents if not any(d in each for each in held_out))

    jnlpba_labels = sorted({entity.label for d in jnlpba_train for entity in d.entities})
    collector = Collector({"pubmed": sorted(PUBMED_LABELS), "jnlpba": jnlpba_labels})
    for corpus, source in annotated.SOURCES.items():
        documents = annotated.training(corpus)
        if corpus == "bioid-cellline":  # Most of its captions name no cell line.
            draw = random.Random(1).random
            documents = [d for d in documents if d.entities or draw() < 0.1]
        collector.add(corpus, usable(documents), "pubmed", source.labels)
    own = (document for document in jnlpba_train if document not in held_out[0])
    collector.add("jnlpba", own, "jnlpba", jnlpba_labels)
    for path in abstracts:
        unlabelled = (dataclasses.replace(d, entities=()) for d in read_inputs(path))
        collector.add(Path(path).name.partition(".")[0], usable(unlabelled))
    collector.add("biored", annotated.read("biored", "dev"), "pubmed", PUBMED_LABELS, is_dev=True)
    collector.add("jnlpba", jnlpba_dev, "jnlpba", jnlpba_labels, is_dev=True)
    Path(folder).mkdir(parents=True, exist_ok=True)
    collector.material(names).save(Path(folder))


if __name__ == "__main__":
    flags.DEFINE_spaceseplist("abstracts", None, "Files of unlabelled text.", required=True)
    flags.DEFINE_string("folder", "runs/teaching", "Gets the material.")
    script.run(prepare)
