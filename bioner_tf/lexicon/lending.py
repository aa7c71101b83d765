"""Give a helping vocabulary's names to the concepts whose identifiers linking uses.

Mondo's "breast carcinoma" becomes a name of MeSH's Breast Neoplasms, and ChEBI's "3TC" one of its
Lamivudine. A disease that MeSH lacks becomes a concept under its OMIM number.
"""

from collections.abc import Sequence

from bioner_tf.lexicon.concept import Concept

_PREFIXES = {"Gene": "ncbigene:", "Species": "ncbitaxon:"}
_OMIM = "omim:"


def referred_to(lender: Concept) -> list[str]:
    """The identifiers, of the kind that linking gives, which a concept says that it has.

    Args:
        lender: of Mondo, ChEBI or HGNC, or one of MeSH's organisms.
    """
    prefix = _PREFIXES.get(lender.label, "mesh:")
    return [each for each in lender.same_as if each.startswith(prefix)]


def lent(lender: Concept, namesakes: Sequence[str] = ()) -> list[Concept]:
    """The entries that carry a concept's names. One that fits nothing has none.

    Args:
        lender: of Mondo, ChEBI or HGNC, or one of MeSH's organisms.
        namesakes: the concepts that have its name, in case it refers to none.
    """
    omim = [each for each in lender.same_as if each.startswith(_OMIM)]
    # Papers on inherited diseases cite these numbers as if they were names.
    numbers = [f"{word} {each.removeprefix(_OMIM)}" for each in omim for word in ("OMIM", "MIM")]
    if targets := referred_to(lender) or (namesakes if len(namesakes) == 1 else ()):
        names = (lender.name, *lender.synonyms, *lender.loose, *numbers)
        # MeSH's organisms are the taxa themselves, where Mondo's diseases are often narrower.
        exact, loose = (names, ()) if lender.label == "Species" else ((), names)
        return [Concept(each, lender.label, "", exact, loose) for each in targets]
    synonyms = (*lender.synonyms, *numbers)
    return [lender._replace(id=n, synonyms=synonyms, is_minor=True, lends=False) for n in omim[:1]]
