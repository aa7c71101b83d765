"""Ways to damage a file: blindly, and with its structure in mind."""

import gzip
import io
import json
import re
import zipfile
from collections.abc import Callable
from random import Random
from typing import Any

# Long enough that quadratic work stands out.
_LONG_BYTES = 30_000

CHARACTERS = (
    "\0\t\n\v\f\r\x1b\x1c\x7f\x85\xa0\xad !\"#&'(),-./:;<=>?[\\]_{|}09aZ\u0301\u0663\u200b\u200d"
    "\u2028\u202e\u2026\u3002\ufe0f\ufeff\uffff²İßκ白😀\U00020bb7\U000e0001\U0010ffff"
)
_DEBRIS = [
    *(character.encode() for character in CHARACTERS),
    *(b"\xff", b"\xc3", b"\xed\xa0\x80", b"\r\n", b"\n\n", b"  ", b'""', b"...", b"\\ud800"),
    *(b"\\n", b"\\r", b"\\u0000", b"-DOCSTART-", b"###MEDLINE:", b"# doc_id = ", b"# a = b"),
    *(b"|t|", b"|a|", b"B-", b"\tO", b"tag", b"text", b"PMID- ", b"nan", b"&#13;", b"&#10;"),
    *(b"&a;", b"<!--a-->", b"<?a b?>", b"<![CDATA[<]]>", b"<a/>", b' xmlns="a"', b' a:b="c"'),
]
_NUMBERS = [-1, 0, 1, 2, 300, 99_999, 9_999_000, 39_000_000, 2**31, 2**63, 10**30, "9" * 5000]
_SPELLINGS = ["1.0", "1e3", "1e999", "-0", "+1", "1_0", "\u0663", "²", "0x1", ""]
_VALUES = [
    *("null", "true", "0", "-1", "1.0", "8.0", "0.5", "1e999", "NaN", "[]", "{}", "[[]]", "[{}]"),
    *('""', '" "', '"1"', '"a\\nb"', '"\\ud800"', "[null]", "[[0, 1], [0, 1]]", '{"a": 1}'),
]
_PROLOGUES = [
    *(f'<?xml version="1.0" encoding="{name}"?>' for name in ("latin1", "utf-16", "utf-7", "x")),
    '<!DOCTYPE a SYSTEM "a.dtd">',
    '<!DOCTYPE a [<!ENTITY a "b">]>',
    '<!DOCTYPE a [<!ATTLIST location offset CDATA "1">]>',
]
_ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis")
_SEPARATORS = (b"\n", b"\r", b"\r\n", b"\n\n", b"\t", b" ", b",", b";", b"|")

_ANYWHERE = rb"(?s).{0,3}"
_WORD = rb"[\w\x80-\xff-]+"
_LINE = rb"(?m)^.*\n"  # Unanchored, it would take quadratic time on a long last line.
_ELEMENT = rb"(?s)(?=(<([\w-]{1,30})[^<>]{0,99}(?:/>|>.{0,999}?</\2>)))"


def mutate(data: bytes, chance: Random) -> bytes:
    kinds = list(_GENERAL)
    if data.startswith(b"<"):
        kinds += [_xml] * 6
    elif data.startswith((b"{", b"[")):
        kinds += [_json] * 6
    for _ in range(chance.choice((1, 1, 2, 2, 3, 5))):
        data = chance.choice(kinds)(data, chance)
    return _stretch(data, chance) if chance.random() < 0.02 else data


def damage(data: bytes, chance: Random) -> bytes:
    """What a bad disk or a broken download does."""
    return chance.choice((_flip, _flip, _flip, _cut, _insert))(data, chance)


def pack(data: bytes, suffix: str, chance: Random) -> bytes:
    if suffix == ".gz":
        cut = chance.choice((len(data), chance.randint(0, len(data))))  # Members may be joined.
        return b"".join(gzip.compress(part, 1, mtime=0) for part in (data[:cut], data[cut:]))
    method = chance.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in chance.choice((["κ"], ["a"], ["a"], ["a", "b\nc"])):
            archive.writestr(zipfile.ZipInfo(name), data, method, 1)
    return packed.getvalue()


def _pick(pattern: bytes, data: bytes, chance: Random) -> slice:
    found = [match.span(min(1, match.re.groups)) for match in re.finditer(pattern, data)]
    return slice(*chance.choice(found or [(0, 0)]))


def _change(pattern: bytes, data: bytes, chance: Random, edit: Callable[[bytes], bytes]) -> bytes:
    place = _pick(pattern, data, chance)
    return data[: place.start] + edit(data[place]) + data[place.stop :]


def _flip(data: bytes, chance: Random) -> bytes:
    place = chance.randint(0, len(data))
    flipped = bytes(byte ^ 1 << chance.randrange(8) for byte in data[place : place + 1])
    return data[:place] + flipped + data[place + 1 :]


def _cut(data: bytes, chance: Random) -> bytes:
    return data[: chance.randint(0, len(data))]


def _insert(data: bytes, chance: Random) -> bytes:
    place = chance.randint(0, len(data))
    return data[:place] + chance.choice(_DEBRIS) + data[place + chance.choice((0, 0, 1, 5)) :]


def _word(data: bytes, chance: Random) -> bytes:
    """Change a word once or everywhere, which keeps an annotation in step with its text."""
    word, other = (data[_pick(_WORD, data, chance)] for _ in range(2))
    debris = chance.choice(_DEBRIS)
    new = chance.choice((b"", other, debris, debris + word, word + debris, word[1:] + debris))
    if word and chance.random() < 0.4:
        return data.replace(word, new)
    return _change(re.escape(word), data, chance, lambda _: new)


def _number(data: bytes, chance: Random) -> bytes:
    def edit(old: bytes) -> bytes:
        near = int(old or 0) + chance.randint(-3, 3)
        return str(chance.choice(chance.choice(([near], _NUMBERS, _SPELLINGS)))).encode()

    return _change(rb"\d{1,9}", data, chance, edit)


def _line(data: bytes, chance: Random) -> bytes:
    other = data[_pick(_LINE, data, chance)]
    return _change(_LINE, data, chance, lambda old: chance.choice((b"", other, other + old)))


def _separator(data: bytes, chance: Random) -> bytes:
    old, new = chance.sample(_SEPARATORS, 2)
    if chance.random() < 0.5:
        return data.replace(old, new)
    return _change(rb"[\s,;|]", data, chance, lambda _: new)


def _encoding(data: bytes, chance: Random) -> bytes:
    return data.decode(errors="replace").encode(chance.choice(_ENCODINGS), errors="replace")


def _stretch(data: bytes, chance: Random) -> bytes:
    pattern = chance.choice((_ANYWHERE, _WORD, _LINE, _ELEMENT, rb"\d", rb"\s", rb"\{[^{}]*\},?"))
    end = chance.choice((b"", b"x"))  # A pattern backtracks when it fails late.
    return _change(pattern, data, chance, lambda old: old * (_LONG_BYTES // (len(old) or 1)) + end)


def _json(data: bytes, chance: Random) -> bytes:
    """Give a value another type, or drop or repeat it. The file need not be whole."""
    text = data.decode(errors="surrogateescape")
    member = chance.choice([*re.finditer(r'"\w{1,20}": |\[', text), None])
    try:
        start = member.end() if member else 0
        old: Any = text[start : json.JSONDecoder().raw_decode(text, start)[1]]
    except ValueError, RecursionError:
        return data
    depth = chance.randint(900, 1000)  # Around the depth at which Python gives up.
    shapes = (f"[{old}]", f"{old}, {old}", f"{old}.0", "[" * depth + "]" * depth)
    new = chance.choice(chance.choice((_VALUES, _VALUES, shapes)))
    return (text[:start] + new + text[start + len(old) :]).encode(errors="surrogateescape")


def _xml(data: bytes, chance: Random) -> bytes:
    other = data[_pick(_ELEMENT, data, chance)]
    tag = data[_pick(rb"<(\w+)", data, chance)] or b"a"

    def edit(old: bytes) -> bytes:
        depth = chance.choice((1,) * 18 + (1000, 2100))
        wrapped = b"<%s>" % tag * depth + old + b"</%s>" % tag * depth
        inside = other.join(re.split(rb"(?=</[\w-]+>$)", old))
        return chance.choice((b"", old * 2, other, old + other, wrapped, inside))

    match chance.randrange(8):
        case 0:
            return chance.choice(_PROLOGUES).encode() + re.sub(rb"^(<[?!].*>\n)+", b"", data)
        case 1:
            return _change(rb' \w{1,20}="[^"]*"', data, chance, lambda _: b"")
        case 2:
            return _change(rb">([^<]*)", data, chance, lambda _: chance.choice(_DEBRIS))
    return _change(_ELEMENT, data, chance, edit)


_GENERAL = (_flip, _cut, _encoding, _separator, *(_insert, _number, _line) * 2, *(_word,) * 4)
