import gzip
import io
import json
import time
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import json_stream

TEXTS = st.lists(st.sampled_from(["N", "a", "NaN", '"', "\\", "\n", "κ", "😀"])).map("".join)
VALUES = st.recursive(
    TEXTS | st.integers(-9, 2**60) | st.none() | st.just(float("nan")) | st.just(0.25),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def items(content):
    stream = io.BufferedReader(io.BytesIO(content))
    return [(item, at.line) for item, at in json_stream.array_items(stream, "input")]


@given(st.lists(VALUES), st.sampled_from([1, 2, 3, 7, 1000]), st.sampled_from([None, 1]))
def test_items_are_those_of_pythons_parser_with_null_for_nan(values, chunk, indent):
    content = json.dumps(values, indent=indent, ensure_ascii=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        found = [item for item, _ in items(content.encode())]
    assert found == json.loads(content, parse_constant=lambda _: None)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("chunk", [1, 1000])
def test_items_have_their_lines(monkeypatch, ending, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    content = b'\xef\xbb\xbf[\n{"d":\n1},\n\n"e"]\n'.replace(b"\n", ending)
    assert items(content) == [({"d": 1}, 2), ("e", 5)]


def test_a_blank_file_has_no_items():
    assert items(b" \n") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[1,\n{"a"', r"not valid JSON \(premature EOF\)"),
        (b"[1,\n]", "not valid JSON"),
        (b'[1,\n"caf\xe9"]', "what follows .*caf' is not UTF-8"),
        (b"[1,\n" + b"9" * 5000 + b"]", r"not valid JSON \(integer overflow\)"),
        (b"[1,\n" + b"[" * 100_000, "JSON nested too deeply"),
    ],
)
def test_faults_name_their_line(content, message):
    with pytest.raises(BionerError, match=f"input:2: {message}"):
        items(content)


def test_a_long_string_takes_time_in_proportion():
    start = time.process_time()
    assert len(items(b'["' + b"a" * 20_000_000 + b'"]')[0][0]) == 20_000_000
    assert time.process_time() - start < 2


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD_SIZE", 200_000)
    assert len(items(json.dumps(["a" * 1000] * 1000).encode())) == 1000
    with pytest.raises(BionerError, match="larger than the limit"):
        items(json.dumps([["a" * 1000] * 1000]).encode())


@pytest.mark.parametrize("indent", [None, 1])
def test_a_cut_gzip_gives_every_bioc_document_before_the_cut(read, indent):
    records = [{"id": str(n), "passages": [{"offset": 0, "text": "a"}]} for n in range(1500)]
    packed = gzip.compress(json.dumps({"documents": records}, indent=indent).encode())[:-500]
    sound = "".join(zlib.decompressobj(31).decompress(packed).decode().split()).count("}]}")
    errors = []
    assert len(read(packed, "a.json.gz", on_error=errors.append)) == sound > 1000
    assert "cut off" in str(errors[0])
