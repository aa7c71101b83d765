"""A BiLSTM-CRF tagger for biomedical named entities."""

from typing import TYPE_CHECKING, Any

from bioner_tf.core.documents import Abbreviation, Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger

__all__ = ["Abbreviation", "BionerError", "Document", "Entity", "Passage", "Relation", "Tagger"]


def __getattr__(name: str) -> Any:
    """Load TensorFlow only for those who ask for `Tagger`."""
    if name != "Tagger":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bioner_tf.core.runtime import start_tensorflow

    start_tensorflow()
    from bioner_tf.tagger import Tagger

    return Tagger
