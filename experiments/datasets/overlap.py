"""Keep held-out documents out of training, also where another source gives them another id."""

import re
from collections.abc import Iterable

from bioner_tf.core.documents import Document

# Two texts that share several runs of this many words are one text. A stock phrase is one run.
_RUN = 14
_SHARED_RUNS = 2


class HeldOut:
    """`document in held_out` tells whether it is one of these documents, by its id or its text.

    Letter case, punctuation, tokenisation and a missing title make no difference.

    Args:
        documents: those to keep out.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self._ids: set[str] = set()
        self._runs: set[tuple[str, ...]] = set()
        for document in documents:
            self._ids.add(document.id)
            self._runs.update(_runs(document.text, step=1))

    def __contains__(self, document: Document) -> bool:
        if document.id in self._ids:
            return True
        runs = _runs(document.text, step=_RUN)
        return 0 < min(_SHARED_RUNS, len(runs)) <= len(self._runs.intersection(runs))


def _runs(text: str, step: int) -> set[tuple[str, ...]]:
    words = tuple(re.findall("[a-z0-9]+", text.lower()))
    return {words[start : start + _RUN] for start in range(0, len(words) - _RUN + 1, step)}
