"""An export against `Tagger`, and its XLA signatures against the packed path."""

import collections
import itertools
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from bioner_tf import Tagger
from bioner_tf.core.documents import Sentence
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.tags import spans_to_tags, tags_to_spans
from bioner_tf.export.accelerator import CHARACTERS, SENTENCES
from bioner_tf.export.loading import Export
from bioner_tf.export.writing import export_model
from bioner_tf.layers.layouts import Packed
from bioner_tf.model.graph import Graph
from bioner_tf.model.model import Model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.folding import fold
from experiments.datasets import jnlpba
from experiments.harness import results

# `Tagger` rounds to four places, and sums in another batch run in another order.
_SCORE_TOLERANCE = 1e-3


def check_export(
    model: str | None,
    abstracts: list[str],
    non_ascii: int,
    test: int | None,
    python: str,
    output: str,
) -> None:
    """The arguments are the flags of `experiments.check_export`."""
    raw = itertools.islice(read_inputs(jnlpba.text_folder("test")), test)
    others = (d for d in read_inputs(abstracts) if not d.text.isascii())
    sets = {
        "test": [document.text for document in raw],
        "non_ascii": [document.text for document in itertools.islice(others, non_ascii)],
    }
    if (count := len(sets["non_ascii"])) < non_ascii:
        raise BionerError(f"--abstracts has only {count} with non-ASCII text; name more files")
    tokenised = itertools.islice(read_inputs(jnlpba.test_file()), test)
    sentences = [s.tokens for document in tokenised for s in to_sentences(document)[0]]

    tagger = Tagger.load(model)
    with tempfile.TemporaryDirectory() as temporary:
        folder = export_model(tagger.model, Path(temporary))
        bare = _run_bare_client(python, folder, [text for texts in sets.values() for text in texts])
        export = Export(folder)
    exported = iter(bare["entities"])
    checks = {
        name: _compare(tagger, texts, list(itertools.islice(exported, len(texts))))
        for name, texts in sets.items()
    }
    if empty := [name for name in sets if not checks[name]["entities"]]:
        raise BionerError(f"the export finds no entity in the {empty[0]} texts; check more of them")
    checks |= _compare_accelerators(export, tagger.model, sentences)
    failed = [name for name, check in checks.items() if check["differing"]]
    result = {
        "commit": results.current_commit(),
        "client_tensorflow": bare["tensorflow"],
        **checks,
    }
    results.conclude_check(output, result, failed)


def _run_bare_client(python: str, folder: Path, texts: list[str]) -> Any:
    command = [python, "-I", str(Path(__file__).with_name("bare_client.py")), str(folder)]
    client = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True)
    if client.returncode:
        last = "".join(client.stderr.splitlines()[-1:])
        raise BionerError(f"it could not run the export: {last}", python)
    return json.loads(client.stdout)


def _compare(tagger: Tagger, texts: list[str], exported: list[Any]) -> dict[str, int]:
    differing = 0
    for document, found in zip(tagger.tag(texts), exported, strict=True):
        differing += len(found) != len(document.entities) or any(
            span != [own.start, own.end, own.label] or abs(score - own.score) > _SCORE_TOLERANCE
            for (*span, score), own in zip(found, document.entities, strict=True)
        )
    return {"texts": len(texts), "entities": sum(map(len, exported)), "differing": differing}


def _compare_accelerators(
    export: Export, model: Model, sentences: list[tuple[str, ...]]
) -> dict[str, dict[str, int]]:
    """Each sentence goes to the shortest signature that holds it."""
    graph = Graph(model, Packed, is_final=False)
    read = [_model_tokens(graph, model, tokens) for tokens in sentences]
    packed = Pipeline(model, Packed).predict_tags(read)
    groups = collections.defaultdict(list)
    for tokens, sentence, tags in zip(sentences, read, packed, strict=True):
        own, spans = sentence.tokens, tags_to_spans(tags)
        widest = max((len(fold(token)) for token in own), default=0) + any(sentence.marks)
        fitting = [n for n, width in CHARACTERS.items() if len(own) <= n and widest <= width]
        length = min(fitting, default=max(CHARACTERS))
        groups[length].append((tokens, spans_to_tags(spans, len(own), "iobes")))
    checks = {}
    for length, group in sorted(groups.items()):
        differing = 0
        for first in range(0, len(group), SENTENCES):
            batch, expected = zip(*group[first : first + SENTENCES], strict=True)
            found = _accelerator_tags(export, length, batch, model.vocabulary.tags)
            differing += sum(a != b for a, b in zip(found, expected, strict=True))
        checks[f"accelerator_{length}"] = {"sentences": len(group), "differing": differing}
    return checks


def _model_tokens(graph: Graph, model: Model, tokens: tuple[str, ...]) -> Sentence:
    if not model.network.config.splits_tokens:
        return Sentence(tokens)
    (strings, marks), _ = graph.pieces(encode_texts(tokens))
    pieces = tuple(map(bytes.decode, strings.numpy()))
    return Sentence(pieces, marks=() if marks is None else tuple(marks.numpy().tolist()))


def _accelerator_tags(
    export: Export, length: int, batch: tuple[tuple[str, ...], ...], names: tuple[str, ...]
) -> list[list[str]]:
    lengths = [len(row) for row in batch]
    padded = [[*row, *[""] * (max(lengths) - len(row))] for row in batch]
    ids = dict(export.call(f"ids_{length}", {"tokens": padded, "lengths": lengths}))
    del ids["owners"]
    tags = export.call(f"accelerator_{length}", ids)["tags"]
    return [[names[tag] for tag in tags[row, : ids["lengths"][row]]] for row in range(len(batch))]
