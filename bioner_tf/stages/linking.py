"""Give each entity the identifiers of the concepts that it names."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bioner_tf.core.documents import Document
from bioner_tf.lexicon import locate, version_of

NO_LEXICON = (
    "linking only the names seen in training; `bioner lexicon` adds MeSH, NCBI Gene and more"
)


@dataclass(frozen=True)
class LinkStage:
    """The stage `link`. So far it checks the lexicon, and links nothing."""

    lexicon: Path | None
    lexicon_version: str | None

    @classmethod
    def of(cls, learnt: bytes | None, lexicon: str | os.PathLike[str] | None) -> Self:
        """The stage for a model's part `names.json.gz` and a lexicon's folder."""
        folder = locate(lexicon)
        return cls(folder, version_of(folder) if folder else None)

    def __call__(self, documents: list[Document]) -> list[Document]:
        return documents
