"""Each target makes one input from a random source, and puts it to the oracles."""

import dataclasses
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import numpy as np

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import READABLE, WRITABLE, read_inputs, read_stream
from bioner_tf.data.formats.records import origin_of
from bioner_tf.vectors.tables import read_vectors
from experiments.checks.fuzz import mutations, oracles, seeds
from experiments.checks.fuzz.oracles import require

NAMES = (*READABLE, "recognition", "vectors", "tokenizer")

# A trial notes its input files by name in the dict, so that a finding can be saved.
Trial = Callable[[Random, dict[str, bytes]], None]
TEXTS_A_BATCH = 200
# Their last record opens on a line of its own, whatever came before it.
_RESUMING = ("jsonl", "pubtator", "medline")
_VAGUE_NAMES = ("a", "a.txt", "a.xml", "a.json", "a.tsv", "a.html")


def make_trial(target: str, scratch: Path, samples: Path | None = None) -> Trial:
    if target == "tokenizer":
        return _tokenizer()
    if target == "vectors":
        return _vectors(seeds.VECTORS, seeds.samples(samples, target), scratch)
    formats = READABLE if target == "recognition" else (target,)
    own = [seed for format in formats for seed in seeds.documents(format)]
    others = [seed for format in formats for seed in seeds.samples(samples, format)]
    if target == "brat":
        return _brat(own, others, scratch)
    return _reader(target if target in READABLE else None, own, others, scratch)


def _choose(own: list[seeds.Seed], others: list[seeds.Seed], chance: Random) -> seeds.Seed:
    # Samples are larger, and would take all the time.
    return chance.choice(others if others and chance.random() < 0.03 else own)


def _mutant(seed: seeds.Seed, chance: Random) -> tuple[bytes, bool]:
    """The damaged file, and whether its last record was spared."""
    if (cut := seed.last_record) is None or chance.random() < 0.3:
        return mutations.mutate(seed.data, chance), False
    return mutations.mutate(seed.data[:cut], chance) + seed.data[cut:], True


def _reader(
    format: str | None, own: list[seeds.Seed], others: list[seeds.Seed], scratch: Path
) -> Trial:
    def trial(chance: Random, files: dict[str, bytes]) -> None:
        seed = _choose(own, others, chance)
        name = seed.name if format else chance.choice(_VAGUE_NAMES)
        data, spared = _mutant(seed, chance)
        files[name] = data
        with oracles.in_proportion(len(data)):
            found = oracles.outcome(read_stream, io.BytesIO(data), name, format)
        oracles.check_outcome(found, name)
        # What names no line is a fault of the whole file.
        goes_on = all(re.match(rf"{re.escape(name)}:\d", error) for error in found.errors)
        if format == "jsonl" and goes_on:
            oracles.check_lines_accounted_for(data, found)
        is_clean = not (found.errors or found.warnings)
        if format and spared and (is_clean or (format in _RESUMING and goes_on)):
            arrived = any(seeds.CANARY in document.text for document in found.documents)
            require(arrived, "the last record is lost silently", data)
        match chance.randrange(6):
            case 0:
                oracles.check_strict(read_stream(io.BytesIO(data), name, format), found)
            case 1:
                source = io.BytesIO(chance.choice((data, mutations.pack(data, ".gz", chance))))
                pipe: Any = SimpleNamespace(read=lambda n: source.read(min(n, 1 + source.tell())))
                again = oracles.outcome(read_stream, pipe, name, format)
                require(again == found, "gzip or short reads change the result", again, found)
            case 2:
                packed = mutations.damage(mutations.pack(data, ".gz", chance), chance)
                files[f"{name}.gz"] = packed
                again = oracles.outcome(read_stream, io.BytesIO(packed), name, format)
                oracles.check_outcome(again, name)
                require(again.errors or not _is_broken_gzip(packed), "gzip damage passes", again)
        _write(found.documents, chance, scratch)

    return trial


def _is_broken_gzip(data: bytes) -> bool:
    try:
        gzip.decompress(data)
    except EOFError, zlib.error, gzip.BadGzipFile:
        return data.startswith(b"\x1f\x8b")
    return False


def _brat(own: list[seeds.Seed], others: list[seeds.Seed], scratch: Path) -> Trial:
    texts = {seed.name: seed.data for seed in others if seed.name.endswith(".txt")}
    others = [seed for seed in others if seed.name.endswith(".ann")]

    def trial(chance: Random, files: dict[str, bytes]) -> None:
        seed = _choose(own, others, chance)
        text = texts.get(seed.name.replace(".ann", ".txt"), seeds.TEXT.encode())
        files["a.txt"] = mutations.mutate(text, chance) if chance.random() < 0.4 else text
        files["a.ann"], spared = _mutant(seed, chance)
        for name, data in files.items():
            (scratch / name).write_bytes(data)
        with oracles.in_proportion(sum(map(len, files.values()))):
            found = oracles.outcome(read_inputs, scratch / "a.ann")
        oracles.check_outcome(found, str(scratch / "a."))
        if spared and not (found.errors or found.warnings):
            labels = [entity.label for entity in found.documents[0].entities]
            require(seeds.CANARY in labels, "the last record is lost silently", files)
        _write(found.documents, chance, scratch)

    return trial


def _write(documents: list[Document], chance: Random, scratch: Path) -> None:
    documents = documents[:2] + documents[2:][-1:]
    size = sum(len(document.text) for document in documents)
    if not documents or size > 100_000:
        return
    if chance.random() < 0.5:
        documents = [_tagged(document, chance) for document in documents]
    # Writing costs far more than reading, so the other formats take turns.
    own = origin_of(documents[0]).format or "none"
    for format in WRITABLE:
        if format.startswith(own) or chance.random() < (0.1 if format == "brat" else 0.25):
            oracles.check_writer(documents, format, scratch)


def _tagged(document: Document, chance: Random) -> Document:
    """Add a prediction from one word to another."""
    words = [word.span() for word in itertools.islice(re.finditer(r"\w+", document.text), 20)]
    if not words:
        return document
    (start, _), (_, end) = sorted(chance.choices(words, k=2))
    entities = (*document.entities, Entity(start, end, "new", document.text[start:end], 0.5))
    return dataclasses.replace(document, entities=tuple(sorted(entities, key=lambda e: e.start)))


def _vectors(own: list[seeds.Seed], others: list[seeds.Seed], scratch: Path) -> Trial:
    def trial(chance: Random, files: dict[str, bytes]) -> None:
        name, data, _ = _choose(own, others, chance)
        suffix = chance.choice(("", "", ".gz", ".zip"))
        is_damaged = suffix and chance.random() < 0.7
        data = data if is_damaged else mutations.mutate(data, chance)
        size = len(data)
        data = mutations.pack(data, suffix, chance) if suffix else data
        files[name + suffix] = mutations.damage(data, chance) if is_damaged else data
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


def _text(chance: Random) -> str:
    match chance.randrange(10):
        case 0:
            return "".join(chr(chance.randrange(1 << chance.randint(7, 20))) for _ in range(40))
        case 1:  # Around the lengths at which a sentence gets another window.
            pieces = chance.choices(("a ", "a, ", "-", "A. ", *mutations.CHARACTERS), k=3)
            return "".join(chance.choices(pieces, k=chance.randint(200, 800)))
        case 2 | 3 | 4:
            data = mutations.mutate(seeds.TEXT.encode(), chance)
            return data.decode(errors="surrogateescape")[:3000]
    pieces = (*mutations.CHARACTERS, *("a", "B", " ", ". ", "-", "\r\n", "e.g. ", "Fig") * 4)
    return "".join(chance.choices(pieces, k=chance.randint(0, 12)))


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

    def trial(chance: Random, files: dict[str, bytes]) -> None:
        texts = [_text(chance) for _ in range(TEXTS_A_BATCH)]
        files["texts.txt"] = "\n".join(map(ascii, texts)).encode()
        cutter = chance.choice(cutters)
        found = split(texts, cutter)
        for text, sentences in zip(texts, found, strict=True):
            oracles.check_tokens(text, sentences, tokenizer.MAX_SENTENCE_TOKENS)
        for count in (len(texts), 1):
            order = chance.sample(range(len(texts)), count)
            for row, again in zip(order, split([texts[n] for n in order], cutter), strict=True):
                require(again == found[row], "a text depends on its batch", texts[row])

    return trial
