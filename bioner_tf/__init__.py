"""A BiLSTM-CRF tagger for biomedical named entities."""

import importlib
from typing import TYPE_CHECKING, Any

from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Abbreviation, Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import reporting_imports, start_tensorflow

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger
    from bioner_tf.training.run import train

__all__ = [
    "Abbreviation",
    "BionerError",
    "Corpus",
    "Document",
    "Entity",
    "Passage",
    "Relation",
    "Tagger",
    "train",
]


# These need TensorFlow, which takes seconds to load, so each is imported at its first use.
_MODULES = {"Tagger": "bioner_tf.tagger", "train": "bioner_tf.training.run"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    start_tensorflow()
    # Python would report an AttributeError from here as "cannot import name".
    with reporting_imports():
        return getattr(importlib.import_module(_MODULES[name]), name)
