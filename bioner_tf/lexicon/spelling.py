"""The keys under which different spellings of one name meet.

`squeeze` makes "TNF-α" and "TNFalpha" one. `words` and `bag` also make "cancers of the kidney" and
"renal tumour" one. A stored lexicon holds these keys, so a change needs a new `FORMAT_VERSION`.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

_GREEK = {
    **{"α": "alpha", "β": "beta", "ß": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon"},
    **{"ζ": "zeta", "η": "eta", "θ": "theta", "κ": "kappa", "λ": "lambda", "μ": "mu"},
    **{"σ": "sigma", "τ": "tau", "ω": "omega"},
}
_SPELLED_OUT = str.maketrans(_GREEK | dict.fromkeys(map(chr, range(0x300, 0x370)), ""))
# Symbols have a Latin letter in the Greek one's place: TGF-beta1 is TGFB1.
_GREEK_NAME = re.compile("alpha|beta|gamma|delta|epsilon|kappa|zeta")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|italic)>|['’]s\b")
_ROMAN = (
    {numeral: str(value) for value, numeral in enumerate(["i", "ii", "iii", "iv"], 1)}
    | {numeral: str(value) for value, numeral in enumerate(["vi", "vii", "viii", "ix"], 6)}
    | {"xi": "11", "xii": "12", "xiii": "13"}
)
_FILLERS = frozenset({"of", "the", "in", "and", "to", "for", "with", "type"})
_FILLERS_BY_LABEL = {
    "Gene": _FILLERS | {"protein", "proteins", "gene", "genes", "subunit", "member", "isoform"},
    "CellLine": frozenset({"cell", "cells", "line", "lines"}),
}
_PLURAL = re.compile(r"(?<=\w{3})(?:(?<![sui])s|(?<=ss)es|(?<=us)es|(?<=[xo])es)$")
# Epilepsy and epileptic, fibrosis and fibrotic, or ulcer and ulceration name one disease.
_DISEASE_ENDING = re.compile(
    r"(?<=\w{4})(?:[st]i[sc]|ses|si?[ai]|icit[iy]|ation|ated|ion|ive|ical|ial|al|ic|ia[cs]?|ous"
    r"|ed|ing|enc[eiy]|ent|ism|um|us|is|a|e|i|y)$|(?<=oma)t(?:a|ous)$"
)
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=\wo)u(?=rs?$|ral$)")
_SAME_IN_DISEASES = (
    "cancer tumor neoplasm neoplasia neoplastic malignancy tumoral",
    "disease disorder illness",
    "abnormality anomaly malformation",
    "hereditary inherited familial",
    "hemorrhage bleeding",
    "kidney renal",
    "liver hepatic",
    "heart cardiac",
    "lung pulmonary",
    "stomach gastric",
    "eye ocular",
    "skin cutaneous",
    "breast mammary",
    "muscle muscular",
    "ovary ovarian",
    "testis testicular",
    "mouth oral",
    "tooth teeth dental",
    "pancreas pancreatic",
    "cervix cervical",
    "uterus uterine",
    "larynx laryngeal",
    "neurologic neurological",
)


def spelled_out(name: str) -> str:
    """The `name` as the corpora and vocabularies mostly spell it: "NF-kappaB" for "NF-κB"."""
    return name if name.isascii() else name.translate(_SPELLED_OUT)


def tokens(name: str) -> list[str]:
    """A name's runs of letters and of digits, in lower case and without accents.

    Args:
        name: as a text or a vocabulary spells it.
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name).lower().translate(_SPELLED_OUT)
    name = name.lower()
    if "<" in name or "'" in name or "’" in name:
        name = _MARKUP.sub("", name)
    return _WORD.findall(_GREEK_NAME.sub(_initial, name))


def squeeze(parts: Iterable[str]) -> str:
    """The key that ignores spaces and punctuation, but keeps "IL-1/2" apart from "IL-12".

    Args:
        parts: from `tokens`.
    """
    key = ""
    for part in parts:
        key += f".{part}" if part.isdigit() and key[-1:].isdigit() else part
    return key


def words(parts: Iterable[str], label: str) -> list[str]:
    """The stems of the words that matter.

    Args:
        parts: from `tokens`.
        label: the type of entity, which decides what an ending means.
    """
    return list(filter(None, map(stem_of(label), parts)))


def stem_of(label: str) -> Callable[[str], str]:
    """The function that gives a token's stem, or "" for a word that does not matter.

    Args:
        label: the type of entity.
    """
    return _STEMS.get(label, _plain_stem)


def bag(stems: Sequence[str]) -> str:
    """The key that also ignores the order of words, though not that of numbers.

    Args:
        stems: from `words`.
    """
    key = " ".join(sorted(stems))
    if key[:1].isdigit() or not key.isascii():  # Numbers, which sort first, go last in their order.
        return " ".join(sorted(stems, key=lambda stem: "~" if stem.isdigit() else stem))
    return key


def _initial(found: re.Match[str]) -> str:
    return found[0][0]


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") and len(word) > 5 else _PLURAL.sub("", word)


def _stem(label: str, word: str) -> str:
    if word in _FILLERS_BY_LABEL.get(label, _FILLERS):
        return ""
    if len(word) < 4 or label == "CellLine":
        return _ROMAN.get(word, word)
    word = _ROMAN.get(word) or _singular(_BRITISH.sub("", word))
    if label == "Disease":
        return _DISEASE_ENDING.sub("", word)
    if label == "Chemical" and len(word) > 5:  # Sulphate, cyclosporine, frusemide.
        return word.replace("ph", "f").replace("y", "i").replace("th", "t").removesuffix("e")
    return word


_USUAL_STEM = {
    _stem("Disease", word): _stem("Disease", group.split()[0])
    for group in _SAME_IN_DISEASES
    for word in group.split()
}


def _disease_stem(word: str) -> str:
    return _USUAL_STEM.get(stem := _stem("Disease", word), stem)


_remembered = functools.lru_cache(1 << 15)
_plain_stem = _remembered(functools.partial(_stem, ""))
_STEMS = {
    **{
        each: _remembered(functools.partial(_stem, each))
        for each in ("Gene", "Chemical", "CellLine")
    },
    "Disease": _remembered(_disease_stem),
}
