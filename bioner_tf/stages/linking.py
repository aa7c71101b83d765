"""Give each entity the identifiers of the concepts that it names.

In "Mutations of p53 in patients with breast and ovarian cancer", `p53` becomes the human gene
`ncbigene:7157`, and the disease gets two of MeSH's identifiers. `bioner_tf/lexicon/` does the work.
"""

import dataclasses
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from bioner_tf.core.documents import Document
from bioner_tf.lexicon import locate
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.learnt import read_learnt
from bioner_tf.lexicon.linker import Linker
from bioner_tf.stages.abbreviations import long_forms


@dataclass(frozen=True)
class LinkStage:
    """The stage `link`. It replaces the identifiers of each type of entity that it has names for.

    Args:
        linker: links one document.
        lexicon: the folder of the lexicon in use, if there is one.
        lexicon_version: a digest of that lexicon's content.
    """

    linker: Linker
    lexicon: Path | None = None
    lexicon_version: str | None = None
    _turn: threading.Lock = dataclasses.field(
        default_factory=threading.Lock, init=False, repr=False
    )

    @classmethod
    def of(
        cls, learnt: bytes | None, lexicon: str | os.PathLike[str] | Literal[False] | None
    ) -> Self:
        """Open the stage.

        Args:
            learnt: the model's part `names.json.gz`, if it has one.
            lexicon: a lexicon's folder. None finds the one in the user's cache, if there is one,
                and False uses none.
        """
        folder = None if lexicon is False else locate(lexicon)
        opened = Lexicon(folder) if folder else None
        linker = Linker(read_learnt(learnt) if learnt is not None else {}, opened)
        return cls(linker, folder, opened.version if opened else None)

    def __call__(self, documents: list[Document]) -> list[Document]:
        # Two threads that shared the interpreter would both finish late, with a core idle. Taking
        # turns sends the first back to the network while the second links.
        with self._turn:
            return [
                dataclasses.replace(each, entities=self.linker.link(each, long_forms(each)))
                if each.entities
                else each
                for each in documents
            ]
