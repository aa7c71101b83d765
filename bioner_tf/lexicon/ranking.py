"""Weigh a name's candidates. The clues' weights add up to a score, as in logistic regression."""

import functools
import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

from bioner_tf.lexicon import candidates, coordination, spelling
from bioner_tf.lexicon.candidates import Candidates, step
from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.learnt import Ids, Weights
from bioner_tf.lexicon.orthologues import Orthologues

NONE = "no identifier"
AGREES = "agrees with another name"
# A less probable answer is not given. Set F1 on the dev sets is level from 0.3 to 0.5.
LEAST_PROBABILITY = 0.35
# For a type that the model learnt nothing about: a name is linked if it is unambiguous.
PLAIN_WEIGHTS: Weights = {
    **{"lexicon: same spelling": 5.0, "lexicon: same letters": 3.5, "lexicon: same words": 2.0},
    **{"lexicon: preferred": 1.5, "lexicon: loose": -1.0, "lexicon: minor": -1.0},
    **{"near": 1.0, "near, lexicon: preferred": 1.0, "only an orthologue": 2.0},
    **{"both forms": 3.0, "short form, lexicon: same spelling": 2.0, AGREES: 1.5},
    **{"only the short form": -1.0, "only the long form, guessed, long form known": -6.0},
    **{"species: focus": 3.0, "species: just before": 6.0, "human, no species named": 3.0},
    **{"rodent not named": -4.0, "other not named": -6.0, "other, no species named": -4.0},
    **{"human not named": -3.0, f"{NONE}: no gene of the focus": 5.0},
}
_REMEMBERED_NAMES, _REMEMBERED_CONTEXTS = 1 << 15, 1 << 12
# No document makes up for a score that is this far below the best one.
_HOPELESS = 9.0
_MOST_OPTIONS = 12


class Option(NamedTuple):
    """One answer for a name.

    Args:
        score: the sum of its clues' weights.
        ids: the identifiers. None at all is an answer too.
        name: their concepts' names.
        taxon: their species, or 0.
        clues: what speaks for or against it. They are kept only while the weights are learnt.
    """

    score: float
    ids: Ids
    name: str
    taxon: int
    clues: tuple[str, ...] = ()


class Ranking(NamedTuple):
    """The answers for one name, whatever its document.

    Args:
        options: the best first.
        choice: the one that is given unless the document says otherwise.
        keys: of a gene's long and short form, from `spelling.squeeze`.
        spelled: the species that have a gene whose symbol is spelled just so.
    """

    options: tuple[Option, ...]
    choice: Option | None
    keys: tuple[str, ...] = ()
    spelled: tuple[int, ...] = ()


def choose(options: Sequence[Option], scores: Sequence[float]) -> Option | None:
    """The best option with an identifier, if it is probable enough and has no equal.

    Args:
        options: of one name.
        scores: of each.
    """
    best, top, is_tied = None, -math.inf, False
    for option, score in zip(options, scores, strict=True):
        if option.ids and score >= top:
            best, top, is_tied = option, score, score == top
    if best is None or is_tied:
        return None
    odds = sum([math.exp(min(score - top, 50)) for score in scores])
    return best if odds * LEAST_PROBABILITY <= 1 else None


class Ranker:
    """Ranks the options for the names of one type, and remembers the latest names.

    Args:
        known: the names of that type.
        explains: keep every option, with its clues, to learn the weights from.

    Attributes:
        rank: takes the three fields of `short_forms.Forms`, and gives a `Ranking` for each of the
            names that are coordinated in it. Most mentions have one.
        weigh_context: gives the sum of the weights of a tuple of clues.
    """

    def __init__(self, known: Known, explains: bool = False) -> None:
        self.known, self._explains = known, explains
        learnt = known.lessons.weights if known.lexicon else known.lessons.weights_alone
        self._weight = (learnt or PLAIN_WEIGHTS).get
        self._orthologues = Orthologues(known) if known.label == "Gene" else None
        self.weigh_context = functools.lru_cache(_REMEMBERED_CONTEXTS)(self._weigh)
        self.rank = functools.lru_cache(_REMEMBERED_NAMES)(self._rank)

    def _weigh(self, clues: Iterable[str]) -> float:
        return sum(map(self._weight, clues, repeat(0.0)))

    def _rank(self, name: str, short: str, how: str) -> tuple[Ranking, ...]:
        known, name, short = self.known, spelling.spelled_out(name), spelling.spelled_out(short)
        found = candidates.exact_candidates(known, name)
        by_short = candidates.exact_candidates(known, short) if short else {}
        match = "known" if found else "unknown"
        if not found and not by_short and (parts := self._parts(name)):
            return tuple(self._ranking(self._extended(each), text) for text, each in parts)
        if not found:
            found = candidates.near_candidates(known, name)
        elif self._orthologues and name[-1].isalpha():
            found = candidates.first_of_family(known, name) | found
        found = self._extended(found)
        if short:
            by_short = self._extended(by_short)
            alone = by_short.keys() - found.keys() - {()}
            found = _merged(found, by_short, f"{how}, long form {match}")
            # "Thiamine deficiency (TD)" has no word in common with tardive dyskinesia.
            stems, shape = known.stems(name), _shape(short)
            for ids in alone:
                shared = candidates.shared_words(known, stems, ids)
                found[ids] += (f"only the short form, {clue}" for clue in (*shared, shape))
        return (self._ranking(found, name, short),)

    def _extended(self, found: Candidates) -> Candidates:
        return self._orthologues.extend(found) if self._orthologues and found else found

    def _parts(self, name: str) -> list[tuple[str, Candidates]]:
        """The names in a coordination, unless none of them is known."""
        known, parts = self.known, []
        for texts in coordination.coordinated_names(name):
            tried = ((text, candidates.exact_candidates(known, text)) for text in texts)
            parts.append(next((each for each in tried if each[1]), (texts[0], {})))
        if not any(found for _, found in parts):
            return []
        return [(text, found or candidates.near_candidates(known, text)) for text, found in parts]

    def _ranking(self, found: Candidates, name: str, short: str = "") -> Ranking:
        shape = _shape(name)
        # What the user's own table says is not for the model to doubt.
        if own := {ids: clues for ids, clues in found.items() if candidates.OWN in clues}:
            found = own
        else:
            found.setdefault((), []).extend((NONE, f"{NONE}: {shape}"))
        options = [self._option(ids, clues, shape) for ids, clues in found.items()]
        options.sort(reverse=True)
        if not self._explains:
            least = options[0].score - _HOPELESS
            options = [
                each
                for place, each in enumerate(options)
                if not each.ids or (each.score > least and place < _MOST_OPTIONS)
            ]
        choice = choose(options, [each.score for each in options])
        if not self._orthologues:
            return Ranking(tuple(options), choice)
        keys = tuple(spelling.squeeze(spelling.tokens(each)) for each in (name, short) if each)
        spelled = {
            each.taxon
            for each in options
            if each.taxon and each.name in (name, short) and self.known.facts(each.ids[0]).names
        }
        return Ranking(tuple(options), choice, keys, tuple(spelled))

    def _option(self, ids: Ids, clues: list[str], shape: str) -> Option:
        name, taxon = "", 0
        if ids:
            name, taxon, documents, names = self.known.facts(ids[0])
            clues += _fame(step(documents), step(names))
            if len(ids) > 1:
                name = "; ".join(self.known.facts(each).name for each in ids)
                clues.append("several identifiers")
            elif self._orthologues:
                clues.append(f"{shape} for a symbol {_shape(name)}")
            else:  # MeSH's descriptors start with D, and its supplementary records with C.
                clues.append(f"{shape} in {ids[0][:6] if ids[0][:5] == 'mesh:' else 'another'}")
        return Option(self._weigh(clues), ids, name, taxon, tuple(clues) if self._explains else ())


@functools.cache
def _fame(documents: int, names: int) -> tuple[str, str]:
    return f"documents step {documents}", f"names step {names}"


def _merged(by_long: Candidates, by_short: Candidates, how: str) -> Candidates:
    """The candidates of an abbreviation's two forms."""
    long_only = ("only the long form", f"only the long form, {how}")
    merged = {ids: [*clues, *long_only] for ids, clues in by_long.items()}
    for ids, clues in by_short.items():
        if ids in by_long:
            merged[ids] = [*by_long[ids], "both forms", f"both forms, {how}"]
        else:
            merged[ids] = ["only the short form", f"only the short form, {how}"]
        merged[ids] += map("short form, ".__add__, clues)
        if ids not in by_long and how.endswith(" known"):
            merged[ids] += map("against the long form, ".__add__, clues)
        if candidates.OWN in clues and not by_long:
            merged[ids].append(candidates.OWN)
    merged[()] = [*by_long.get((), ()), f"{NONE}: {how}"]
    return merged


@functools.lru_cache(1 << 12)
def _shape(name: str) -> str:
    if " " in name:
        return "plural words" if name.endswith("s") else "words"
    size = "tiny" if len(name) < 3 else "short" if len(name) < 5 else "long"
    if name.isupper():
        return f"{size} in capitals"
    return f"{size} in {'lower' if name.islower() else 'title' if name.istitle() else 'mixed'} case"
