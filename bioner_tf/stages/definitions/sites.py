"""Where a text may define something: a likely short form, and the words that may spell it out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bioner_tf.text.brackets import is_balanced
from bioner_tf.text.visible import VisibleText

# Every look at the text is bounded by one of these, which keeps the time linear.
LONGEST_LONG_FORM = 160
_LONGEST_SHORT_FORM = 20

_PLAIN = r"[^()\[\]]"
_NESTED = rf"[(\[](?:{_PLAIN}|\({_PLAIN}{{1,20}}+\)){{1,40}}+[)\]]"
# An opening bracket and what it holds, unless that starts as a figure or a test statistic does.
_BRACKET = re.compile(
    r"[(\[](?![\d\s.,:±+/–-]{1,40}+[)\]%;=<>]|[pPnNr]\s?[=<>≤≥])(?:\r\n|\s)?"
    rf"(?=((?:{_PLAIN}{{1,{LONGEST_LONG_FORM}}}+|{_NESTED}){{1,7}}+))"
)
# Where a part of a bracket's content ends: `(OR, 1.4)`, `(OR 1.4)`, `(ACE [EC 3.4.15.1])`.
_PAUSE = re.compile(
    r"\s?(?:[,:]\r?\s|;\r?\s?|[=≤≥<>]\s?)|\s(?:(?=\d+\.\d)|or\s|(?<=\S\S\s)and\s|[(\[](?=\w\w|n))"
)
_SHORT_FORM = re.compile(
    r"""
    (?= .*[^\W\d_] )  # It has a letter,
    (?! [A-Z]?[a-z]{6,}(?:\s|$) )  # is no long word,
    (?! [a-z]{5}\s | [a-z]{4}\s[a-z]{4} | [a-z]+\s[a-z]+\s )  # no phrase,
    (?! [\d.]+\s[a-z] | \d+\.\d )  # and no measurement.
    [\w(\[][^\s%<>=±]* (?: \s[^\s%<>=±]+ ){0,2}
    """,
    re.VERBOSE,
)
_LAST_TOKEN = re.compile(r"(?<![^\s(\[/\"“])\w\S*\Z")
_STEREO = re.compile(r"\([RSEZ]\)-")
_QUOTES = '"“”‘'


class Site(NamedTuple):
    """A short form, and the stretch of text at whose end its long form would stand.

    Args:
        kind: "usual" for `long (short)`, "reversed" for `short (long)`, and "inside" for
            `(long, short)` or `(short, long)`.
        short: the short form.
        at: where it starts.
        start: the long form cannot start before this.
        end: where the long form would end.
        goes_on: whether the bracket holds more than this definition.
    """

    kind: str
    short: str
    at: int
    start: int
    end: int
    goes_on: bool


def sites_by_bracket(visible: VisibleText) -> Iterator[list[Site]]:
    """For each bracket that may hold a definition, the ways to read it.

    Args:
        visible: no site leaves its passage.
    """
    text = visible.text
    first = last = 0
    for bracket in _BRACKET.finditer(text):
        opening, (start, end) = bracket.start(), bracket.span(1)
        if opening >= last:
            first, last = visible.passage(opening)
        if end < last:
            end = min(end, start + LONGEST_LONG_FORM)
            if sites := _sites(text, max(first, opening - LONGEST_LONG_FORM), opening, start, end):
                yield sites


def _sites(text: str, first: int, opening: int, start: int, end: int) -> list[Site]:
    """Read the bracket at `opening`, which holds `start` to `end`, looking back to `first`."""
    sites = []
    lead = text[first:opening].rstrip().rstrip(_QUOTES)
    is_quoted = lead.endswith(("'", "’")) and (" '" in lead or "‘" in lead)
    before = first + len(lead) - is_quoted
    pause = _PAUSE.search(text, start, end)
    at, head = _trimmed(text, start, pause.start() if pause else end)
    # Nothing is defined after a pause, by the `(s)` of "gene(s)", or by the `(R)-` of a chemical.
    is_apart = lead.endswith((",", ";", ":")) or (lead.endswith(".") and len(head) < 3)
    is_apart |= len(head) == 1 and before == opening
    if _may_be_short(head) and not is_apart and not _STEREO.match(text, opening):
        sites.append(Site("usual", head, at, first, before, pause is not None))
    if len(head) > 5 and before < opening and "://" not in head:
        token = _LAST_TOKEN.search(text, max(first, before - _LONGEST_SHORT_FORM), before)
        if token and _may_be_short(short := token[0]) and not _is_word(short):
            stops = {at + len(head), start + len(text[start:end].partition(";")[0].rstrip())}
            # In "T3/GRIP1 (...)", the definition may be of the last part alone.
            for form in dict.fromkeys(filter(_may_be_short, (short, short.rpartition("/")[2]))):
                place = before - len(form)
                sites += (Site("reversed", form, place, at, e, e < end) for e in sorted(stops))
    if pause and pause.end() < end:
        second = _PAUSE.search(text, pause.end(), end)
        tail_at, tail = _trimmed(text, pause.end(), second.start() if second else end)
        if len(head) > len(tail) + 3 and _may_be_short(tail) and not tail.islower():
            sites.append(Site("inside", tail, tail_at, at, at + len(head), second is not None))
        elif len(tail) > len(head) + 6 and _may_be_short(head) and not head.islower():
            sites.append(Site("inside", head, at, tail_at, tail_at + len(tail), second is not None))
    return sites


def _trimmed(text: str, start: int, end: int) -> tuple[int, str]:
    """A stretch without the spaces and quotation marks around it, and where it then starts."""
    part = text[start:end].lstrip(_QUOTES + " ")
    return end - len(part), part.rstrip().rstrip(_QUOTES)


def _may_be_short(text: str) -> bool:
    return (
        len(text) <= _LONGEST_SHORT_FORM and bool(_SHORT_FORM.fullmatch(text)) and is_balanced(text)
    )


def _is_word(token: str) -> bool:
    """Whether it looks like an ordinary word, unlike `Trax` or `cAMP`."""
    is_name = len(token) > 5 and token.istitle() and token.isalpha()
    return is_name or token.islower() or len(token) < 2
