"""The concepts that a name may stand for, each with the clues that speak for or against it.

A name is looked up as it is written and by its two keys. Only if that finds nothing are near
names tried. A clue is a few words, such as "lexicon: same spelling"; `ranking.py` weighs them.
"""

import functools
from bisect import bisect

from bioner_tf.lexicon import index, near, spelling
from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.learnt import Ids

# The empty tuple stands for giving no identifier.
type Candidates = dict[Ids, list[str]]

OWN = "the user's own name"
_SEVERAL_WAYS = "near in several ways"
# Two marks beside the lexicon's own: a name is spelled just so, and a name is not loose.
_SAME_SPELLING = 1 << index.MARK_BITS - 1
_MARKS = (1 << index.MARK_BITS) - 1
_CERTAIN = 1 << index.MARK_BITS - 2
# A name that more concepts share, such as "uncharacterized protein", tells nothing.
_MOST_POSTINGS = 120
_STEPS = (1, 2, 3, 5, 9, 17, 40, 100, 300)


def exact_candidates(known: Known, name: str) -> Candidates:
    """The concepts that have this name, in any spelling.

    Args:
        known: the names of its type.
        name: a mention.
    """
    parts = spelling.tokens(name)
    key, bag = spelling.squeeze(parts), spelling.bag(spelling.words(parts, known.label))
    found: Candidates = {}
    _add_lexicon(found, known, key, bag, index.spelling_of(name))
    if counts := known.lessons.names.get(name):
        _add_learnt(found, counts, "seen")
    if (counts_by_key := known.squeezed.get(key)) and counts_by_key != counts:
        _add_learnt(found, counts_by_key, "also seen squeezed" if counts else "seen squeezed")
    if not counts_by_key and (counts := known.bagged.get(bag)):
        _add_learnt(found, counts, "seen bagged")
    return found


def near_candidates(known: Known, name: str) -> Candidates:
    """The concepts whose names are nearly this one.

    Args:
        known: the names of its type.
        name: a mention that has no exact candidate.
    """
    found = next(filter(None, (tried(known, each) for each in near.rounds(known, name))), {})
    if not (found or known.lessons.pointers):
        return found
    stems = known.stems(name)
    for stem in sorted(stems):
        for curie, share in known.lessons.pointers.get(stem, {}).items():
            clues = found.setdefault((curie,), ["only a word points to it"])
            clues.append(f"a word points to it {share}/5 of the time")
    for ids, clues in found.items():
        clues += shared_words(known, stems, ids)
    return found


def tried(known: Known, attempts: near.Attempts) -> Candidates:
    """The concepts that some changed names lead to.

    Args:
        known: the names of their type.
        attempts: from `near.py`.
    """
    found: Candidates = {}
    for key, change in attempts:
        counts = known.bagged.get(key) or known.squeezed.get(key)
        if not (counts or known.postings(key)):
            continue
        hits: Candidates = {}
        _add_lexicon(hits, known, key, key, -1)
        if counts:
            _add_learnt(hits, counts, "seen")
        hits.pop((), None)
        for ids, clues in hits.items():
            if ids not in found:
                found[ids] = [*near.describe(change), *map("near, ".__add__, clues)]
            elif found[ids][-1] != _SEVERAL_WAYS:
                found[ids].append(_SEVERAL_WAYS)
    return found


def shared_words(known: Known, stems: frozenset[str], ids: Ids) -> list[str]:
    """Clues of how well a mention's words fit a concept's.

    Args:
        known: the names of its type.
        stems: the mention's.
        ids: the concept, or several.
    """
    named, used = known.words_of(ids[0])
    for curie in ids[1:]:
        used |= known.words_of(curie)[1]
    strange, missing = min(len(stems - used), 3), min(len(named - stems), 3)
    return [
        f"{4 * len(stems & used) // max(len(stems), 1)}/4 of the words are the concept's",
        f"{strange} strange words, {missing} missing",
    ]


def first_of_family(known: Known, name: str) -> Candidates:
    """The gene that a family's name usually means: claudin 1 for "claudin".

    Args:
        known: the names of genes.
        name: a mention.
    """
    found: Candidates = {}
    key = spelling.squeeze(spelling.tokens(name)) + "1"
    _add_lexicon(found, known, key, key, -1)
    return {ids: ["first of a family"] for ids in found}


def step(count: int) -> int:
    """A count on a coarse scale, so that a clue is met often enough to be weighed."""
    return bisect(_STEPS, count)


def _add_learnt(found: Candidates, counts: dict[str, int], how: str) -> None:
    total = sum(counts.values())
    for joined, count in counts.items():
        clues = found.setdefault(tuple(joined.split()), [])
        how_so = how if joined else f"{how} without identifier"
        clues += (f"{how_so}: {4 * count // total}/4 of the time", f"{how_so}: step {step(count)}")


def _add_lexicon(found: Candidates, known: Known, key: str, bag: str, exact: int) -> None:
    marks: dict[int, int] = {}
    for postings in (known.postings(key), known.postings(bag) if bag != key else ()):
        if len(postings) > _MOST_POSTINGS:
            continue
        for posting in postings:
            mark = posting & _MARKS
            if posting & index.SPELLING_MASK == exact:
                mark |= _SAME_SPELLING
            if not mark & index.LOOSE:
                mark |= _CERTAIN
            number = posting >> index.CONCEPT_SHIFT
            marks[number] = marks.get(number, 0) | mark
    for number, mark in marks.items():
        found[known.identifier(number),] = list(_lexicon_clues(mark))


@functools.cache
def _lexicon_clues(mark: int) -> tuple[str, ...]:
    match = "spelling" if mark & _SAME_SPELLING else "letters" if mark & index.SQUEEZED else "words"
    kind = "preferred" if mark & index.PREFERRED else "synonym" if mark & _CERTAIN else "loose"
    clues = [f"lexicon: same {match}", f"lexicon: {kind}", f"lexicon: {kind}, same {match}"]
    return (*clues, *["lexicon: minor"] * bool(mark & index.MINOR), *[OWN] * bool(mark & index.OWN))
