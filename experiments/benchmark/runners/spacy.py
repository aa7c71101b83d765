"""The entity recogniser of spaCy's en_core_web_lg alone: the architecture of scispaCy's models."""

import sys
from collections.abc import Sequence
from pathlib import Path

from experiments.peers.job import Job, Tokens, map_by_length

# As it is imported, spaCy lists the components on the path. This Python is too old for ours.
sys.path[:] = [entry for entry in sys.path if not Path(entry, "bioner_tf").is_dir()]

import spacy  # noqa: E402
from spacy.tokens import Doc, Span  # noqa: E402

# The recogniser has a token encoder of its own, and needs none of these.
_OTHER_COMPONENTS = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer")


class Runner:
    """The network is spaCy's whatever the job, and it runs on one thread."""

    version = f"spaCy {spacy.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        pipeline = spacy.load("en_core_web_lg", exclude=_OTHER_COMPONENTS)
        self._vocabulary = pipeline.vocab
        self._recogniser = pipeline.get_pipe("ner")

    def tag(self, sentences: Sequence[Tokens], slots: int) -> list[tuple[Span, ...]]:
        return map_by_length(self._entities, sentences, slots)

    def _entities(self, sentences: Sequence[Tokens]) -> list[tuple[Span, ...]]:
        documents = [Doc(self._vocabulary, words=tokens) for tokens in sentences]
        return [done.ents for done in self._recogniser.pipe(documents, batch_size=len(documents))]
