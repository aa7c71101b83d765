"""A document cut into the sentences that a summary quotes.

Tagged files do not hold the tokeniser's sentences, and the tokeniser needs TensorFlow. These few
rules stand in for it.
"""

import itertools
import re
from collections.abc import Iterator

from bioner_tf.core.documents import Document, Offsets

# A longer run of text, such as a table, is cut at a space.
LONGEST_SENTENCE = 1_000
# A plain word in lower case goes on with the sentence; `p53`, `mRNA` and `c-myc` may open one.
_BORDER = re.compile(
    r"""[.?!][)\]"'’”]{0,3}\s++(?![a-z]{4}|[a-z]++[\s,;:.)]|[,;:.)\]])|[。？！]|\n[^\S\n]*+\n"""
)
_ABBREVIATION = re.compile(
    r"\b(?:(?i:e\.g|i\.e|et al|cf|vs|approx|figs?|refs?|spp?|i\.[cmpv]|s\.c|p\.o)|ca|No|Dr|St) ?\Z"
)
_LONGEST_ABBREVIATION = 8


def sentence_offsets(document: Document) -> list[Offsets]:
    """Stretches that cover the whole text, in order. No entity runs from one into the next.

    Args:
        document: with its entities in order of their start.
    """
    text = document.text
    if document.sentences is None:
        starts = {found.end() for found in _BORDER.finditer(text) if not _is_abbreviated(found)}
    else:
        starts = {tokens[0][0] for tokens in document.sentences if tokens}
    starts.update(passage.start for passage in document.passages)
    stretches = itertools.pairwise(sorted(starts | {0, len(text)}))
    borders = [0]
    entities, passed, covered = document.entities, 0, 0
    for border in (cut for start, end in stretches for cut in _cuts(text, start, end)):
        while passed < len(entities) and entities[passed].start < border:
            covered = max(covered, entities[passed].end)
            passed += 1
        if covered <= border or border == len(text):
            borders.append(border)
    return list(itertools.pairwise(borders))


def _is_abbreviated(stop: re.Match[str]) -> bool:
    start = max(0, stop.start() - _LONGEST_ABBREVIATION)
    return stop[0][0] == "." and bool(_ABBREVIATION.search(stop.string, start, stop.start()))


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Where the parts of one sentence end."""
    while end - start > LONGEST_SENTENCE:
        limit = start + LONGEST_SENTENCE
        start = text.rfind(" ", start + LONGEST_SENTENCE // 2, limit) + 1 or limit
        yield start
    yield end
