"""The figures of the `pubmed` model's card."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from bioner_tf.core.documents import Document
from experiments.datasets import annotated
from experiments.release.scores import reliability_of, scores_of, tagged

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger


def recased(document: Document, change: Callable[[str], str]) -> Document:
    """The `document` after a `change` of case. A letter that would become two stays as it is."""
    text = "".join(new if len(new := change(old)) == 1 else old for old in document.text)
    entities = (dataclasses.replace(e, text=text[e.start : e.end]) for e in document.entities)
    return dataclasses.replace(document, text=text, entities=tuple(entities))


def figures(tagger: Tagger) -> dict[str, Any]:
    """The `tagger`'s scores on the three test sets, from raw text."""
    biored = annotated.read("biored", "test")
    pairs = tagged(tagger, biored)
    result = {"test": scores_of(pairs), "reliability": reliability_of(pairs)}
    for name, change in (("test_in_capitals", str.upper), ("test_in_lower_case", str.lower)):
        result[name] = scores_of(tagged(tagger, [recased(d, change) for d in biored]))["overall"]
    others = {"ncbi-disease": annotated.read("ncbi-disease", "test")}
    others["bc5cdr"] = annotated.bc5cdr_test()
    for corpus, gold in others.items():
        result[corpus] = scores_of(tagged(tagger, gold), labels=annotated.SOURCES[corpus].labels)
    return result
