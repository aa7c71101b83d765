"""What the abbreviation weights learn from: two annotated corpora, and unlabelled abstracts.

The corpora are nearly all molecular biology. The abstracts bring the other fields: where many of
them put the same words before a short form, and differ before those words, that is a definition.
A short form moved to another abstract's bracket shows what chance alone lines up.
"""

import dataclasses
import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.stages.definitions.candidates import candidates
from bioner_tf.stages.definitions.ranking import by_initials
from bioner_tf.stages.definitions.sites import Site, sites_by_bracket
from bioner_tf.stages.definitions.words import FUNCTION_WORDS
from bioner_tf.text.visible import VisibleText
from experiments.datasets import annotated, downloads
from experiments.datasets.overlap import HeldOut

ABSTRACTS = (
    "disease_topics",
    "drug_reviews",
    "drug_targets",
    "evidence_inference",
    "ohsumed",
    "pathways",
    "pubmed_1970s",
    "pubmed_2021",
)
# A long form must come after this many different words, so in as many abstracts.
_NEIGHBOURS = 3
_MOVED = 30_000
_CHUNK = re.compile(r"\S+")

type Place = tuple[str, Site]
# A place, and where its long form starts.
type Definition = tuple[str, Site, int]


class Example(NamedTuple):
    """One bracket.

    Args:
        source: "corpus", "agreed" or "moved".
        document: the number of its document in a corpus, for cross-validation. Otherwise -1.
        features: those of each candidate.
        right: whether each candidate is right. If none is, the bracket defines nothing.
    """

    source: str
    document: int
    features: list[list[str]]
    right: list[bool]


def corpus(name: str) -> list[Document]:
    """The documents of "Ab3P", "SH" or "medstract", with their definitions."""
    logging.disable(logging.WARNING)  # of the annotations that have two parts
    try:
        return list(read_inputs(annotated.file(f"abbreviations/{name}_bioc_gold.xml")))
    finally:
        logging.disable(logging.NOTSET)


def in_capitals(documents: Iterable[Document]) -> list[Document]:
    """The `documents` in capitals, but for those whose offsets would move."""
    pairs = ((document, document.text.upper()) for document in documents)
    return [dataclasses.replace(d, text=text) for d, text in pairs if len(text) == len(d.text)]


def corpus_examples(documents: Sequence[Document]) -> Iterator[Example]:
    """Every bracket of the annotated `documents` that has a candidate."""
    for number, document in enumerate(documents):
        visible = VisibleText(document)
        gold = {(a.short, a.long) for a in document.abbreviations}
        for sites in sites_by_bracket(visible):
            features, right = [], []
            for site in sites:
                short = visible.original(site.at, site.at + len(site.short))
                for start, own in candidates(visible.text, site):
                    features.append(own)
                    right.append((short, visible.original(start, site.end)) in gold)
            if features:
                yield Example("corpus", number, features, right)


def unlabelled_texts() -> list[str]:
    """The abstracts, without those of the Ab3P corpus or of a set that scores the entities."""
    if downloads.data_folder() is None:
        raise BionerError(f"set {downloads.DATA_VARIABLE} to a folder that holds abstracts/")
    tests = HeldOut(corpus("Ab3P")), annotated.held_out()
    paths = [downloads.provided(f"abstracts/{n}.jsonl.gz", "put it there") for n in ABSTRACTS]
    bracketed = (document for document in read_inputs(paths) if "(" in document.text)
    return [VisibleText(d).text for d in bracketed if not any(d in test for test in tests)]


def usual_places(texts: Iterable[str]) -> list[Place]:
    """The first `long (short)` site of each short form in each of the `texts`."""
    places = []
    for text in texts:
        found = [sites[0] for sites in sites_by_bracket(VisibleText(Document("", text)))]
        firsts = {site.short: site for site in reversed(found) if site.kind == "usual"}
        places += ((text, site) for site in firsts.values())
    return places


def agreed_definitions(places: Sequence[Place]) -> list[Definition]:
    """A few of the `places` for each definition on which enough of them agree."""
    by_short = defaultdict(list)
    for text, site in places:
        by_short[site.short].append((text, site))
    groups = (group for group in by_short.values() if len(group) >= _NEIGHBOURS)
    found = (each for group in groups for each in _agreed(group))
    # Many abstracts agree on "high blood pressure (BP)" too.
    return [(*place, start) for place, start in found if by_initials(*place) in (None, start)]


def agreed_examples(agreed: Iterable[Definition]) -> Iterator[Example]:
    """Those of the `agreed` definitions that are among their site's candidates."""
    for text, site, start in agreed:
        found = list(candidates(text, site))
        right = [at == start for at, _ in found]
        if any(right):
            yield Example("agreed", -1, _without_reuse(found), right)


def _agreed(group: Sequence[Place]) -> Iterator[tuple[Place, int]]:
    """Some places of one short form, each with the start of the long form that others share."""
    chunks = [list(_CHUNK.finditer(text, site.start, site.end))[:-10:-1] for text, site in group]
    backwards = [tuple(chunk[0].lower() for chunk in own) for own in chunks]
    before: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for words in backwards:
        for count in range(1, len(words) + 1):
            before[words[:count]][words[count] if count < len(words) else ""] += 1

    def is_whole(words: tuple[str, ...]) -> bool:
        neighbours = before[words]
        content = [n for word, n in neighbours.items() if word and word not in FUNCTION_WORDS]
        third = neighbours.total() / 3
        is_varied = sum(content) <= 2 * third and max(content, default=0) <= third
        return is_varied and len(neighbours) >= _NEIGHBOURS

    taken: Counter[tuple[str, ...]] = Counter()
    for place, own, words in zip(group, chunks, backwards, strict=True):
        # "of" comes before "life" in "quality of life", so the longest whole phrase is the one.
        wholes = [words[:n] for n in range(1, len(words) + 1) if is_whole(words[:n])]
        wholes = [w for w in wholes if w[-1] not in FUNCTION_WORDS]
        wholes = [w for w in wholes if 2 * before[w].total() > before[wholes[0]].total()]
        if wholes and taken[long := wholes[-1]] < 2:
            taken[long] += 1
            yield place, own[len(long) - 1].start()


def _without_reuse(found: Iterable[tuple[int, list[str]]]) -> list[list[str]]:
    """A moved short form is used again as often as a real one, so only the corpora teach that."""
    return [[name for name in own if not name.startswith("reused")] for _, own in found]


def moved_examples(places: Sequence[Place]) -> Iterator[Example]:
    """Short forms, each put in the bracket of another of the `places`, with its own text after."""
    generator = random.Random(0)
    for _ in range(_MOVED):
        (text, site), (other, host) = generator.sample(places, 2)
        head = other[host.start : host.end]
        moved = site._replace(at=site.at - site.end + len(head), start=0, end=len(head))
        found = _without_reuse(candidates(head + text[site.end :], moved))
        if found and site.short.lower().rstrip("s") != host.short.lower().rstrip("s"):
            yield Example("moved", -1, found, [False] * len(found))
