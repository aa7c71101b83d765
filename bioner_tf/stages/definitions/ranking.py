"""Chooses a bracket's long form, by what `experiments.abbreviations` has learnt."""

import dataclasses
import functools
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bioner_tf.stages.definitions.candidates import candidates
from bioner_tf.stages.definitions.sites import Site
from bioner_tf.stages.definitions.words import FUNCTION_WORDS

LEARNT = Path(__file__).with_name("learnt.json")
# F1 is highest when a little less than an even chance is enough.
_LEAST_SCORE = -0.5


@dataclasses.dataclass(frozen=True)
class Ranker:
    """Takes a well-known long form, or else the one that the initials spell, or else the likeliest.

    Args:
        weights: of the features. A candidate's sum is its log-odds against there being none.
        known: the long forms that many abstracts give a short form, in lower case, longest first.
    """

    weights: Mapping[str, float]
    known: Mapping[str, Sequence[str]]

    def best(self, text: str, sites: Sequence[Site]) -> tuple[Site, int] | None:
        """The site that defines something, if one does, and where its long form starts.

        Args:
            text: the one that the sites lie in.
            sites: the ways to read one bracket.
        """
        site = sites[0]
        if site.kind == "usual" and text[site.end] not in "([":
            for long in self.known.get(site.short, ()):
                start = site.end - len(long)
                if text[start : site.end].lower() == long and _may_start(text, site, start):
                    return site, start
            if (spelt := by_initials(text, site)) is not None:
                return site, spelt
        best, most = None, _LEAST_SCORE
        for site in sites:
            for score, start in self.scores(text, site):
                if score > most:
                    best, most = (site, start), score
        return best

    def scores(self, text: str, site: Site) -> Iterator[tuple[float, int]]:
        """Each candidate's log-odds, and its start.

        Args:
            text: the one that the site lies in.
            site: one way to read a bracket.
        """
        for start, features in candidates(text, site):
            yield sum(map(self.weights.get, features, itertools.repeat(0.0))), start


@functools.cache
def learnt_ranker() -> Ranker:
    """The one that comes with the package."""
    learnt = json.loads(LEARNT.read_bytes())
    return Ranker(learnt["weights"], learnt["known"])


def by_initials(text: str, site: Site) -> int | None:
    """The start of the last words, if their initials are just the short form, as half of all are.

    Args:
        text: the one that the site lies in.
        site: only a short form in capitals counts.
    """
    letters = site.short.removesuffix("s")
    if not letters.isupper() or (len(letters) == 1 and site.goes_on):
        return None
    words = text[site.start : site.end].replace("-", " ").rsplit(" ", len(letters))[-len(letters) :]
    if "".join([word[:1] for word in words]).upper() != letters:
        return None
    long = " ".join(words)
    if len(long) < 2 * len(letters) + 2 or not "".join(words).isalnum():
        return None
    start = site.end - len(long)
    return (
        start if _may_start(text, site, start) and words[0].lower() not in FUNCTION_WORDS else None
    )


def _may_start(text: str, site: Site, start: int) -> bool:
    return start == site.start or (start > site.start and text[start - 1].isspace())
