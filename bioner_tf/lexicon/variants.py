"""The normal form of a variant: `V600E`, `Val600Glu` and `p.V600E` are one.

The identifier is spelled as tmVar and PubTator spell it, `tmvar:p|SUB|V|600|E`, and the name as
HGVS does, `p.V600E`. Neither says which gene is meant.
"""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bioner_tf.core.documents import Entity

_AMINO_ACIDS = """A ala alanine, R arg arginine, N asn asparagine, D asp aspartate aspartic,
    C cys cysteine, Q gln glutamine, E glu glutamate glutamic, G gly glycine, H his histidine,
    I ile isoleucine, L leu leucine, K lys lysine, M met methionine, F phe phenylalanine,
    P pro proline, S ser serine, T thr threonine, W trp tryptophan, Y tyr tyrosine, V val valine,
    X ter stop term"""
_LETTERS = {word: each.split()[0] for each in _AMINO_ACIDS.split(",") for word in each.split()[1:]}
_BASES = {"adenine": "A", "cytosine": "C", "guanine": "G", "thymine": "T", "thymidine": "T"}
_RESIDUE = rf"(?i:{'|'.join(sorted(_LETTERS, key=len, reverse=True))})|[AC-IK-NP-TV-Y*]"
_PLACE = r"(?:IVS\d+|[-+*]?\d+)(?:[-+]\d+)?"
_PLACES = rf"(?P<at>{_PLACE}(?:_{_PLACE})?)"
_LEVEL = r"(?:(?P<level>[cgmnr])\.?)?"
_DNA_SUBSTITUTIONS = [
    re.compile(_LEVEL + each)
    for each in (
        rf"{_PLACES}(?P<old>[ACGT]+)[>/](?P<new>[ACGT]+)",
        rf"(?P<old>[ACGT])>?(?P<at>{_PLACE})>?(?P<new>[ACGT])",
        rf"(?P<old>[ACGT])[>/](?P<new>[ACGT])(?P<at>{_PLACE})",
    )
]
_DNA_EDITS = [
    re.compile(_LEVEL + each)
    for each in (
        rf"{_PLACES}(?P<kind>(?i:delins|del|ins|dup))(?P<what>[ACGT]*|\d+)(?:bp)?",
        rf"(?P<kind>del|ins|dup){_PLACES}(?P<what>[ACGT]+)",
    )
]
_PROTEIN_SUBSTITUTIONS = [
    re.compile(rf"(?:p\.?)?{each}")
    for each in (
        rf"(?P<old>{_RESIDUE})-?(?P<at>\d+)[->]?(?P<new>{_RESIDUE})(?:(?P=at))?",
        rf"(?P<at>\d+)(?P<old>{_RESIDUE})[>/](?P<new>{_RESIDUE})",
        rf"(?P<old>{_RESIDUE})[>/](?P<new>{_RESIDUE})(?P<at>\d+)",
    )
]
_FRAMESHIFT = re.compile(
    rf"(?:p\.?)?(?P<old>{_RESIDUE})(?P<at>\d+)(?P<new>{_RESIDUE})?fs(?:X|\*|Ter)?(?P<stop>\d*)"
)
_PROTEIN_EDITS = [
    re.compile(rf"(?:p\.?)?{each}")
    for each in (
        rf"(?P<old>{_RESIDUE})(?P<at>\d+)(?P<kind>del|dup)",
        rf"(?P<kind>(?i:delta|del)|Δ)-?(?P<old>{_RESIDUE})(?P<at>\d+)",
    )
]
_RS_NUMBER = re.compile(r"\b[Rr][Ss] ?#?(\d+)\b")
_ARROW = re.compile(r"[-=]*(?:>|→|&gt;)|-to-| to ")
_PADDING = re.compile(r"[\s()\[\]]|(?<=\d),(?=\d{3})")
_MINUS = str.maketrans("−–‐‑", "----")
_PROSE_TOKEN = re.compile(r"[A-Za-z]+|(?<![\w-])[-+]\d+|\d+")
_NO_SUBSTITUTION = re.compile("delet|insert|duplic|repeat|allele")
_APPOSITION = re.compile(r" ?[(\[] ?")
# `A53T` may be of bases or of amino acids. In BioRED's training set, the early ones are proteins'.
_FIRST_PLACE_IN_DNA = 100


class Variant(NamedTuple):
    """A variant in its normal form.

    Args:
        id: its identifier.
        name: as HGVS or dbSNP writes it.
    """

    id: str
    name: str


def identify(text: str, mentions: Mapping[str, Sequence[Entity]]) -> dict[str, Variant]:
    """The variant that each of a document's mentions names, where that can be read.

    In "Val158Met (rs4680)", the text says that the two are one, so both get the rs number.

    Args:
        text: the document's.
        mentions: its variants by their text.
    """
    readings = {mention: each for mention in mentions if (each := normal_forms(mention))}
    certain = {each[0] for each in readings.values() if len(each) == 1}
    found = {
        mention: next(filter(certain.__contains__, each), each[0])
        for mention, each in readings.items()
    }
    places = sorted((e.start, e.end, found[key]) for key in found for e in mentions[key])
    numbers: dict[Variant, set[str]] = {}
    for (_, end, first), (start, _, second) in itertools.pairwise(places):
        if _APPOSITION.fullmatch(text, end, start):
            number, form = sorted((first, second))
            if number.id.startswith("dbsnp:") and form.id.startswith("tmvar:"):
                numbers.setdefault(form, set()).add(number.id)
    return {
        mention: each._replace(id=min(numbers[each])) if len(numbers.get(each, ())) == 1 else each
        for mention, each in found.items()
    }


@functools.lru_cache(1 << 12)
def normal_forms(mention: str) -> tuple[Variant, ...]:
    """What a mention may mean, the likeliest first. One without a position means nothing certain.

    Args:
        mention: such as "c.1799T>A", "Val600Glu" or "glycine to arginine at codon 86".
    """
    if found := _RS_NUMBER.search(mention):
        return (Variant(f"dbsnp:rs{found[1]}", f"rs{found[1]}"),)
    mention = mention.translate(_MINUS)
    compact = _PADDING.sub("", _ARROW.sub(">", mention))
    in_dna, in_protein = _in_dna(compact), _in_protein(compact)
    if in_dna and in_protein:
        place = re.search(r"\d+", compact)
        is_dna = not compact.isalnum() or (place and int(place[0]) >= _FIRST_PLACE_IN_DNA)
        return (in_dna, in_protein) if is_dna else (in_protein, in_dna)
    only = in_dna or in_protein or _in_prose(mention)
    return (only,) if only else ()


def _first(patterns: list[re.Pattern[str]], compact: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(compact) for pattern in patterns)), None)


def _in_dna(compact: str) -> Variant | None:
    if found := _first(_DNA_SUBSTITUTIONS, compact):
        return _substitution(found["level"] or "c", found["old"], found["at"], found["new"])
    # Older papers write the range 118_119 as 118-119, which HGVS reads as a place in an intron.
    if (span := re.search(r"(\d+)-(\d+)(?=[a-z])", compact)) and int(span[1]) < int(span[2]):
        compact = compact.replace(span[0], f"{span[1]}_{span[2]}", 1)
    if not (found := _first(_DNA_EDITS, compact)):
        return None
    level, at, kind, what = found["level"] or "c", found["at"], found["kind"].lower(), found["what"]
    fields = f"{'INDEL' if kind == 'delins' else kind.upper()}|{at}|{what}{'|' * (kind == 'dup')}"
    return Variant(f"tmvar:{level}|{fields}", f"{level}.{at}{kind}{what}")


def _in_protein(compact: str) -> Variant | None:
    if found := _first(_PROTEIN_SUBSTITUTIONS, compact):
        return _substitution("p", _letter(found["old"]), found["at"], _letter(found["new"]))
    if found := _FRAMESHIFT.fullmatch(compact):
        old, at, new, stop = (
            _letter(found["old"]),
            found["at"],
            _letter(found["new"]),
            found["stop"],
        )
        name = f"p.{old}{at}{new}fs{'*' * bool(stop)}{stop}"
        return Variant(f"tmvar:p|FS|{old}|{at}|{new}|{stop}", name)
    if found := _first(_PROTEIN_EDITS, compact):
        old, at, is_copy = _letter(found["old"]), found["at"], found["kind"] == "dup"
        fields = f"DUP|{at}|{old}|" if is_copy else f"DEL|{at}|{old}"
        return Variant(f"tmvar:p|{fields}", f"p.{old}{at}{'dup' if is_copy else 'del'}")
    return None


def _in_prose(mention: str) -> Variant | None:
    """A substitution in words: it has two residues or two bases, and one number."""
    tokens = _PROSE_TOKEN.findall(re.sub(r"(?<=\d),(?=\d{3})", "", mention))
    lowered = [token.lower() for token in tokens]
    places = {token for token in tokens if token[-1].isdigit()}
    if len(places) != 1 or _NO_SUBSTITUTION.search(mention.lower()):
        return None
    level, at = "p", places.pop()
    letters = [_LETTERS[word] for word in lowered if word in _LETTERS]
    if not letters:
        level, at = "c", f"CODON{at}" if "codon" in lowered else at
        letters = [_BASES.get(each.lower(), each) for each in tokens]
        letters = [each for each in letters if each in ("A", "C", "G", "T")]
    if len(pair := list(dict.fromkeys(letters))) != 2:
        return None
    # "Alanine for valine" puts alanine in, unless it is "valine exchanged for alanine".
    is_reversed = "for" in lowered and not any("chang" in word for word in lowered)
    old, new = reversed(pair) if is_reversed else pair
    return _substitution(level, old, at, new)


def _substitution(level: str, old: str, at: str, new: str) -> Variant:
    at = at.removeprefix("+")
    name = f"p.{old}{at}{new}" if level == "p" else f"{level}.{at}{old}>{new}"
    return Variant(f"tmvar:{level}|SUB|{old}|{at}|{new}", name)


def _letter(residue: str | None) -> str:
    return "X" if residue == "*" else _LETTERS.get((residue or "").lower(), residue or "")
