"""Finds definitions: "long QT syndrome (LQTS)" gains the pair `LQTS`, `long QT syndrome`.

`definitions/sites.py` finds the brackets that may hold one, `definitions/candidates.py` the long
forms that could fit, and `definitions/ranking.py` chooses.
"""

import dataclasses
from collections.abc import Iterator

from bioner_tf.core.documents import Abbreviation, Document, Offsets
from bioner_tf.stages.definitions.ranking import Ranker, learnt_ranker
from bioner_tf.stages.definitions.sites import sites_by_bracket
from bioner_tf.text.visible import VisibleText


def find_abbreviations(documents: list[Document]) -> list[Document]:
    """The stage that replaces each document's `abbreviations` with those that its text defines.

    Args:
        documents: their entities play no part.
    """
    ranker = learnt_ranker()
    return [dataclasses.replace(d, abbreviations=tuple(definitions(d, ranker))) for d in documents]


def definitions(document: Document, ranker: Ranker) -> Iterator[Abbreviation]:
    """The definitions in a document's text, in the order of their brackets.

    Args:
        document: no definition leaves its passage.
        ranker: such as `learnt_ranker()`.
    """
    visible = VisibleText(document)
    for sites in sites_by_bracket(visible):
        if found := ranker.best(visible.text, sites):
            site, start = found
            short = visible.original(site.at, site.at + len(site.short))
            yield Abbreviation(short, visible.original(start, site.end))


def long_forms(document: Document) -> dict[str, Offsets]:
    """Where the long form of each short form stands. Of two definitions, the first counts.

    `SNPs` also gives `SNP`, and `SNP` gives `SNPs`, unless that has a definition of its own.

    Args:
        document: its `abbreviations` are read, not looked for.
    """
    defined = {document.text[slice(*a.short)]: a.long for a in reversed(document.abbreviations)}
    return {other_number(short): long for short, long in defined.items()} | defined


def other_number(short: str) -> str:
    """The plural of a singular short form, or the singular of a plural. `Ras` has neither.

    Args:
        short: such as `SNP` or `SNPs`.
    """
    stem = short.removesuffix("s")
    if len(stem) < 2 or not stem[-1].isupper():
        return short
    return f"{short}s" if stem == short else stem
