"""Hypothesis strategies for damaged files. Hypothesis draws the damage, and shrinks a finding."""

import gzip
import io
import json
import re
import zipfile

from hypothesis import strategies as st

# Long enough that quadratic work stands out.
_LONG_BYTES = 30_000

CHARACTERS = (
    "\0\t\n\v\f\r\x1b\x1c\x7f\x85\xa0\xad !\"#&'(),-./:;<=>?[\\]_{|}09aZ\u0301\u0663\u200b\u200d"
    "\u2028\u202e\u2026\u3002\ufe0f\ufeff\uffff²İßκ白😀\U00020bb7\U000e0001\U0010ffff"
)
TEXTS = st.text(st.sampled_from(CHARACTERS) | st.characters(exclude_categories=()), max_size=6)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=3,
)
_DEBRIS = st.one_of(
    st.binary(max_size=3),
    TEXTS.map(lambda text: text.encode(errors="surrogatepass")),
    st.integers().map(b"%d".__mod__),
    _JSON.map(json.dumps).map(str.encode),
    st.sampled_from([b"\r\n", b"\n\n", b"&#13;", b"&a;", b"<!--a-->", b"<![CDATA[<]]>", b"<a/>"]),
)
# What one edit replaces: a few bytes, a number, a word, a line, a JSON value, an element.
_PIECES = (
    *(rb"(?s).{0,3}", rb"\d+", rb"[\w\x80-\xff-]+", rb"(?m)^.*\n"),
    *(rb'(?<=: )("[^"]*"|\[[^][]*\]|\{[^{}]*\})', rb"<[^<>/]+>[^<>]*</[^<>]+>"),
)
_ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis")


@st.composite
def mutants(draw: st.DrawFn, data: bytes) -> bytes:
    """The file `data` after a few edits. In a zip file, such as a workbook, they hit one member."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = draw(st.sampled_from(list(members)))
        return _zipped(members | {name: draw(mutants(members[name]))})
    for _ in range(draw(st.integers(1, 4))):
        pieces = list(re.finditer(draw(st.sampled_from(_PIECES)), data)) or [re.match(b"", data)]
        piece = pieces[draw(st.integers(0, len(pieces) - 1))]
        before, old, after = data[: piece.start()], piece[0], data[piece.end() :]
        new = draw(_DEBRIS | st.sampled_from([each[0] for each in pieces]))
        match draw(st.integers(0, 19)):
            case 16:  # Everywhere, which keeps an annotation in step with its text.
                return data.replace(old, new) if old else data
            case 17:
                return before
            case 18:
                return before + old * (_LONG_BYTES // (len(old) or 1)) + new + after
            case 19:
                encoding = draw(st.sampled_from(_ENCODINGS))
                return data.decode(errors="replace").encode(encoding, errors="replace")
            case kind:
                data = before + (new, new, old + new, b"")[kind % 4] + after
    return data


@st.composite
def damaged(draw: st.DrawFn, data: bytes) -> bytes:
    """What a bad disk or a broken download makes of `data`."""
    # Hypothesis favours small numbers, and downloads break off late.
    distance = draw(st.integers(0, len(data)))
    place = draw(st.sampled_from([len(data) - distance, distance]))
    rest = draw(st.sampled_from([data[place + 1 :], b""]))
    return data[:place] + draw(st.binary(max_size=2)) + rest


@st.composite
def packed(draw: st.DrawFn, data: bytes, suffix: str) -> bytes:
    """`data` as a file whose `suffix` is .zip, or .gz, which may be two members joined."""
    if suffix == ".zip":
        return _zipped(dict.fromkeys(draw(st.sampled_from([["a"], ["κ"], ["a", "b\nc"]])), data))
    cut = draw(st.integers(0, len(data)))
    return b"".join(gzip.compress(part, 1, mtime=0) for part in (data[:cut], data[cut:]))


def _zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()
