"""Spell a document's short names out, with what the same document says."""

import re
from collections.abc import Collection, Mapping

_WORD = re.compile(r"[^\W_]+")
_SHORT_GENUS = re.compile(r"([A-Z][a-z]?)(?:\. ?| )([a-z]{2,}.*)")
_GUESSED_LABELS = ("Disease", "Chemical", "Species")
_LONGEST_GUESSED = 5
_ANIMALS = {
    **{"porcine": "pig", "canine": "dog", "feline": "cat", "equine": "horse"},
    **{"ovine": "sheep", "caprine": "goat"},
}
_ION = re.compile(r"([A-Z][a-z]?)(?: ?\(?(?:\d?[-+]|\+\+|I{1,3}|IV|VI)\)?)?")
_SYMBOLS = """Ag silver, Al aluminum, As arsenic, Au gold, Ba barium, Ca calcium, Cd cadmium,
    Cl chloride, Co cobalt, Cr chromium, Cu copper, Fe iron, Gd gadolinium, Hg mercury, K potassium,
    Li lithium, Mg magnesium, Mn manganese, Na sodium, Ni nickel, Pb lead, Pt platinum, Se selenium,
    Sr strontium, Ti titanium, Zn zinc"""
_ELEMENTS = dict(map(str.split, _SYMBOLS.split(",")))
# Each short name is compared with each other name, which a whole book has too many of.
_MOST_NAMES_TO_GUESS_FROM = 100


# What is looked up for a mention: its name, spelled out if it is short; its short form; and why
# the two are taken to be one: "defined", "contained" or "guessed". The last two may be "".
type Forms = tuple[str, str, str]


def defined_forms(definitions: Mapping[str, str]) -> dict[str, Forms]:
    """The `Forms` of both sides of each definition.

    Args:
        definitions: each short form's long form.
    """
    forms = {long: (long, short, "defined") for short, long in definitions.items()}
    return forms | {short: forms[long] for short, long in definitions.items()}


def forms_of(
    text: str, label: str, others: Collection[str], definitions: Mapping[str, str]
) -> Forms:
    """The forms of a mention that is not itself defined.

    Args:
        text: the mention, such as "AT deficiency", "S. aureus", "Ca2+" or "UA".
        label: its type.
        others: the document's mentions of that type.
        definitions: each short form's long form.
    """
    if definitions and not text.isalnum() and "(" not in text:
        words = _WORD.findall(text)
        if short := next(filter(definitions.__contains__, words), None):
            full = _WORD.sub(lambda word: definitions[short] if word[0] == short else word[0], text)
            return (full, text, "contained")
    if label == "Chemical" and (ion := _ION.fullmatch(text)) and ion[1] in _ELEMENTS:
        return _ELEMENTS[ion[1]], "", ""
    if label == "Species" and text.lower() in _ANIMALS:
        return _ANIMALS[text.lower()], "", ""
    if label not in _GUESSED_LABELS or len(others) > _MOST_NAMES_TO_GUESS_FROM:
        return text, "", ""
    if label == "Species" and (found := _SHORT_GENUS.fullmatch(text)):
        genera = [
            (found[2] in other, genus)
            for other in others
            if other.startswith(found[1])
            and len(genus := other.partition(" ")[0]) > 3
            and genus.isalpha()
        ]
        return (f"{max(genera)[1]} {found[2]}", text, "contained") if genera else (text, "", "")
    if len(text) <= _LONGEST_GUESSED and text.isalpha() and not text.islower():
        letters = text.lower()
        fitting = [
            other for other in others if len(other) > _LONGEST_GUESSED and _fits(letters, other)
        ]
        if fitting:
            return (
                min(fitting, key=lambda each: abs(each.count(" ") + 1 - len(text))),
                text,
                "guessed",
            )
    return text, "", ""


def _fits(letters: str, name: str) -> bool:
    rest = iter(name := name.lower())
    return name[0] == letters[0] and all(letter in rest for letter in letters)
