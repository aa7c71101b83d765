"""What counts as HTML inside a text. RE2, Python and JavaScript read these patterns alike."""

import re
import sys
from collections.abc import Iterator
from html.entities import name2codepoint

_INLINE = "i|b|u|a|em|strong|sup|sub|inf|sc|scp|small|span|italic|bold|underline"
_BLOCK = "h[1-6]|p|br|div|ul|ol|li|title|sec"
_TAG = r"""(?i:</?(?:jats:)?(?:{})(?: +[\w:-]+=(?:"[^"<>&]*"|'[^'<>&]*'))* */?>)"""
NAMED = {f"&{name};": point for name, point in (name2codepoint | {"apos": ord("'")}).items()}
_CHARACTER = rf"&#\d{{1,7}};|&#[xX][0-9a-fA-F]{{1,6}};|{'|'.join(NAMED)}"

BLOCK_TAG = _TAG.format(_BLOCK)
MARKUP = f"{_TAG.format(f'{_INLINE}|{_BLOCK}')}|{_CHARACTER}"
# A quick first look, since most texts have none.
SIGN_OF_MARKUP = "</?[a-zA-Z]|&#?[0-9a-zA-Z]{1,8};"
LONGEST_MARKUP = 256


def find_markup(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each tag or character reference, and the text that it stands for.

    Args:
        text: running text, which may hold HTML.
    """
    if "<" in text or "&" in text:
        for sign in re.finditer(SIGN_OF_MARKUP, text):
            start = sign.start()
            if markup := re.compile(MARKUP, re.ASCII).match(text, start, start + LONGEST_MARKUP):
                yield start, markup.end(), _meant(markup[0])


def plain_text(text: str) -> str:
    """The text as a browser shows it: `NF-&kappa;B<sub>1` is `NF-κB1`.

    Args:
        text: as for `find_markup`.
    """
    if "<" not in text and "&" not in text:  # Nearly always, and this is called for each mention.
        return text
    pieces: list[str] = []
    done = 0
    for start, end, meant in find_markup(text):
        pieces += text[done:start], meant
        done = end
    return "".join(pieces) + text[done:]


def _meant(markup: str) -> str:
    if markup[0] == "<":
        return "\n\n" if re.match(BLOCK_TAG, markup, re.ASCII) else ""
    if markup in NAMED:
        return chr(NAMED[markup])
    point = int(markup[3:-1], 16) if markup[2] in "xX" else int(markup[2:-1])
    # Half of a surrogate pair could not be written as UTF-8.
    is_character = point <= sys.maxunicode and not 0xD800 <= point <= 0xDFFF
    return chr(point) if is_character else "\N{REPLACEMENT CHARACTER}"
