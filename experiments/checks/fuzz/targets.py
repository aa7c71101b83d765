"""Each target makes one input from what Hypothesis draws, and puts it to the oracles."""

import dataclasses
import gzip
import io
import itertools
import operator
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import READABLE, WRITABLE, read_inputs, read_stream
from bioner_tf.data.formats.catalogue import format_module
from bioner_tf.vectors.tables import read_vectors
from experiments.checks.fuzz import oracles, seeds
from experiments.checks.fuzz.mutations import TEXTS, damaged, mutants, packed
from experiments.checks.fuzz.oracles import require

NAMES = (*READABLE, "recognition", "vectors", "tokenizer")

# A trial notes its input files by name in the dict, so that a finding can be saved.
type Trial = Callable[[st.DrawFn, dict[str, bytes]], None]
# Their last record opens on a line of its own, whatever came before it.
_RESUMING = ("jsonl", "pubtator", "medline")
_VAGUE_NAMES = ("a", "a.txt", "a.xml", "a.json", "a.tsv", "a.html")


def make_trial(target: str, scratch: Path, samples: Path | None = None) -> Trial:
    """The trial of a `target`, which works in the folder `scratch` and also mutates `samples`."""
    if target == "tokenizer":
        return _tokenizer()
    for name in READABLE:  # Or the first input would be charged with the time of an import.
        format_module(name, READABLE)
    formats = READABLE if target == "recognition" else (target,)
    with oracles.logged():  # Writers warn of what they leave out of a seed.
        starts = [seed for name in formats for seed in seeds.own(name, scratch)]
    starts += [seed for name in formats for seed in seeds.samples(samples, name)]
    if not starts:
        raise BionerError(f"{target} has nothing to start from; put a file in seed-files/{target}/")
    if target in ("vectors", "brat"):
        return (_vectors if target == "vectors" else _brat)(starts, scratch)
    return _reader(target if target in READABLE else None, starts, scratch)


def _mutant(seed: seeds.Seed, draw: st.DrawFn) -> tuple[bytes, bool]:
    """The damaged file, and whether its last record was spared."""
    if (cut := seed.last_record) is None or draw(st.integers(0, 2)) == 2:
        return draw(mutants(seed.data)), False
    first = draw(mutants(seed.data[:cut]))
    # After a start in UTF-16, the rest is no longer the record that it was.
    return first + seed.data[cut:], b"\0" not in first


def _reader(format: str | None, starts: list[seeds.Seed], scratch: Path) -> Trial:
    def trial(draw: st.DrawFn, files: dict[str, bytes]) -> None:
        seed = draw(st.sampled_from(starts))
        name = seed.name if format else draw(st.sampled_from(_VAGUE_NAMES))
        data, spared = _mutant(seed, draw)
        files[name] = data
        with oracles.in_proportion(len(data)):
            found = oracles.outcome(read_stream, io.BytesIO(data), name, format)
        oracles.check_outcome(found, name)
        # What names no line is a fault of the whole file.
        goes_on = all(re.match(rf"{re.escape(name)}:\d", error) for error in found.errors)
        if format == "jsonl" and goes_on and b"\0" not in data:  # UTF-16 has other line ends.
            oracles.check_lines_accounted_for(data, found)
        is_clean = not (found.errors or found.warnings)
        if format and spared and (is_clean or (format in _RESUMING and goes_on)):
            arrived = any(seeds.CANARY in document.text for document in found.documents)
            require(arrived, "the last record is lost silently", data)
        match draw(st.integers(0, 5)):
            case 0:
                oracles.check_strict(read_stream(io.BytesIO(data), name, format), found)
            case 1:
                source = io.BytesIO(draw(st.just(data) | packed(data, ".gz")))
                pipe: Any = SimpleNamespace(read=lambda n: source.read(min(n, 1 + source.tell())))
                again = oracles.outcome(read_stream, pipe, name, format)
                require(again == found, "gzip or short reads change the result", again, found)
            case 2:
                # Most mutants have a fault of their own, which would hide a missing one.
                broken = draw(packed(data if is_clean else seed.data, ".gz").flatmap(damaged))
                files[f"{name}.gz"] = broken
                again = oracles.outcome(read_stream, io.BytesIO(broken), name, format)
                oracles.check_outcome(again, name)
                require(again.errors or not _is_broken_gzip(broken), "gzip damage passes", again)
        _write(found.documents, draw, scratch)

    return trial


def _is_broken_gzip(data: bytes) -> bool:
    try:
        gzip.decompress(data)
    except EOFError, zlib.error, gzip.BadGzipFile:
        return data.startswith(b"\x1f\x8b")
    return False


def _brat(starts: list[seeds.Seed], scratch: Path) -> Trial:
    texts = {seed.name: seed.data for seed in starts if seed.name.endswith(".txt")}
    starts = [seed for seed in starts if seed.name.endswith(".ann")]

    def trial(draw: st.DrawFn, files: dict[str, bytes]) -> None:
        seed = draw(st.sampled_from(starts))
        text = texts.get(seed.name.replace(".ann", ".txt"), seeds.TEXT.encode())
        files["a.txt"] = draw(st.just(text) | mutants(text))
        files["a.ann"], spared = _mutant(seed, draw)
        for name, data in files.items():
            (scratch / name).write_bytes(data)
        with oracles.in_proportion(sum(map(len, files.values()))):
            found = oracles.outcome(read_inputs, scratch / "a.ann")
        oracles.check_outcome(found, str(scratch / "a."))
        if spared and not (found.errors or found.warnings):
            labels = [entity.label for entity in found.documents[0].entities]
            require(seeds.CANARY in labels, "the last record is lost silently", files)
        _write(found.documents, draw, scratch)

    return trial


def _write(documents: list[Document], draw: st.DrawFn, scratch: Path) -> None:
    documents = documents[:2] + documents[2:][-1:]
    if not documents or sum(len(document.text) for document in documents) > 100_000:
        return
    if draw(st.booleans()):
        documents = [_tagged(document, draw) for document in documents]
    # Writing costs far more than reading, so the formats take turns.
    for format in draw(st.lists(st.sampled_from(WRITABLE), min_size=1, max_size=3, unique=True)):
        oracles.check_writer(documents, format, scratch)


def _tagged(document: Document, draw: st.DrawFn) -> Document:
    """Add a prediction from one word to another."""
    words = [word.span() for word in itertools.islice(re.finditer(r"\w+", document.text), 20)]
    if not words:
        return document
    (start, _), (_, end) = sorted(draw(st.sampled_from(words)) for _ in range(2))
    entities = (*document.entities, Entity(start, end, "new", document.text[start:end], 0.5))
    return dataclasses.replace(document, entities=tuple(sorted(entities, key=lambda e: e.start)))


def _vectors(starts: list[seeds.Seed], scratch: Path) -> Trial:
    def trial(draw: st.DrawFn, files: dict[str, bytes]) -> None:
        name, data, _ = draw(st.sampled_from(starts))
        suffix = draw(st.sampled_from(("", ".gz", ".zip")))
        is_damaged = suffix and draw(st.booleans())
        data = data if is_damaged else draw(mutants(data))
        size = len(data)
        data = draw(packed(data, suffix)) if suffix else data
        files[name + suffix] = draw(damaged(data)) if is_damaged else data
        path = scratch / (name + suffix)
        path.write_bytes(files[path.name])
        with oracles.logged(), oracles.in_proportion(size):
            try:
                vectors = read_vectors(path, ["the"], first=100)
            except BionerError as error:
                oracles.check_message(str(error), str(path))
                return
        rows, width = vectors.table.shape
        require(rows == len(set(vectors.words)) > 0 < width, "words and rows differ", vectors)
        require(np.isfinite(vectors.table).all(), "a vector is not finite", vectors)

    return trial


_PHRASES = st.lists(TEXTS | st.sampled_from(("a ", "B", ". ", "-", "\r\n", "e.g. "))).map("".join)
# Repeated up to the lengths at which a sentence gets another window.
_TOKENIZER_TEXTS = _PHRASES | st.builds(operator.mul, _PHRASES, st.integers(1, 300))


def _tokenizer() -> Trial:
    start_tensorflow()
    from bioner_tf.text import tokenizer
    from bioner_tf.text.batching import encode_texts

    def split(texts: list[str], cutter: tokenizer.Tokenizer) -> list[list[Any]]:
        tokens, lengths = cutter.sentences(encode_texts(texts))
        _, *columns = (column.numpy().tolist() for column in tokens)
        require(lengths.numpy().sum() == len(columns[0]), "sentence lengths do not add up")
        require(columns[0] == sorted(columns[0]), "texts out of order")
        rest = zip(*columns, strict=True)
        found: list[list[Any]] = [[] for _ in texts]
        for length in lengths.numpy().tolist():
            sentence = list(itertools.islice(rest, length))
            require(len({row for row, *_ in sentence}) == 1, "a sentence is not in one text")
            found[sentence[0][0]].append([token[1:] for token in sentence])
        return found

    cutters = [tokenizer.Tokenizer(), tokenizer.Tokenizer("-/.")]

    def trial(draw: st.DrawFn, files: dict[str, bytes]) -> None:
        texts = draw(st.lists(_TOKENIZER_TEXTS, min_size=1))
        files["texts.txt"] = "\n".join(map(ascii, texts)).encode()
        cutter = draw(st.sampled_from(cutters))
        found = split(texts, cutter)
        for text, sentences in zip(texts, found, strict=True):
            oracles.check_tokens(text, sentences, tokenizer.MAX_SENTENCE_TOKENS)
        order = draw(st.lists(st.integers(0, len(texts) - 1), min_size=1))
        for row, again in zip(order, split([texts[n] for n in order], cutter), strict=True):
            require(again == found[row], "a text depends on its batch", texts[row])

    return trial
