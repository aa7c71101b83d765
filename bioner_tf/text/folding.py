"""How the model spells what it reads: `NF-κB` as `NF-kappaB`. Offsets never move."""

import functools
import re
import unicodedata

from bioner_tf.text.unicode import Kind, kinds

# A longer token is known to the model by its beginning. JNLPBA's longest is well below this.
MAX_TOKEN_CHARACTERS = 128

_TYPOGRAPHY = {
    **dict.fromkeys("‐‑‒–—―−﹘⁃", "-"),
    **dict.fromkeys("‘’‚‛′ʹʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("⁄∕", "/"),
    "±": "+/-",
    "×": "x",
    "∆": "Delta",
    "ß": "beta",  # Typed for β far more often than it is German, in this literature.
    "µ": "mu",
    "ɛ": "epsilon",
    "ɑ": "alpha",
    "ĸ": "kappa",
}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)")


def fold(token: str) -> str:
    """The spelling under which the model knows a token."""
    token = token[:MAX_TOKEN_CHARACTERS]
    return token if token.isascii() else token.translate(folds())[:MAX_TOKEN_CHARACTERS]


def lower(word: str) -> str:
    """The word in lower case, letter by letter, whatever the locale and the Python."""
    return word.lower() if word.isascii() else word.translate(small_letters())


@functools.cache
def small_letters() -> dict[int, int]:
    """The small letter of each capital. Unicode never parts a pair that it has assigned."""
    table = kinds()
    pairs = ((point, chr(point).lower()) for point in range(len(table)) if chr(point).isupper())
    return {
        point: ord(small)
        for point, small in pairs
        if len(small) == 1 and Kind.UNASSIGNED not in (table[point], table[ord(small)])
    }


@functools.cache
def folds() -> dict[int, str]:
    """The replacement of each code point that has one."""
    # Letters, punctuation, super- and subscripts, ligatures, full-width and mathematical forms.
    blocks = (range(0x80, 0x2200 + 0x100), range(0xFB00, 0xFFF0), range(0x1D400, 0x1D800))
    folded = {point: _fold_character(chr(point)) for block in blocks for point in block}
    return {point: text for point, text in folded.items() if text != chr(point)}


def _fold_character(character: str) -> str:
    if character in _TYPOGRAPHY:
        return _TYPOGRAPHY[character]
    kind = kinds()[ord(character)]
    # Unicode never changes the name or the decomposition of a character that it has assigned.
    if kind == Kind.UNASSIGNED:
        return character
    if kind == Kind.FORMAT or "\u0300" <= character <= "\u036f":
        return ""  # soft hyphens, joiners and accents
    if "\ufe00" <= character <= "\ufe0f":
        return ""  # variation selectors
    parts = unicodedata.normalize("NFKD", character)
    if parts != character:
        folded = "".join(map(_fold_character, parts))
        return folded if folded.isascii() else character
    if greek := _GREEK.fullmatch(unicodedata.name(character, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        return name if greek[1] == "SMALL" else name.capitalize()
    return character
