"""Time the bundled model on raw abstracts, through each interface that users call."""

import http.client
import itertools
import json
import multiprocessing
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bioner_tf.core.documents import Document
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import read_inputs, write_documents
from experiments.datasets import jnlpba
from experiments.harness.results import Result
from experiments.harness.script import BIONER
from experiments.harness.server import running_server

COMMAND, PYTHON, SAVED_MODEL, HTTP = "command", "Python", "SavedModel", "HTTP"
ABSTRACTS = 10_000
CLIENTS = 16
# The SavedModel and the server get a share of the abstracts, to save time.
_SHARE = 0.25
_TEXTS_A_CALL = 250
_TEXTS_A_REQUEST = (16, 1)
_SENTENCE = "IL-2 gene expression and NF-κB activation through CD28 require 5-lipoxygenase."
# The peers' tokens are JNLPBA's, which keep these inside words. Ours are finer, and would flatter.
_JNLPBA_JOINERS = "-/.,"


def time_interfaces(paths: Sequence[str], scale: float, folder: Path) -> Result:
    """`paths` are files of abstracts; without any, JNLPBA's running text is used."""
    sources = paths or [jnlpba.text_folder(part) for part in ("train", "test")]
    count = max(round(ABSTRACTS * scale), 4 * CLIENTS)
    texts = [document.text for document in itertools.islice(read_inputs(sources), count)]
    random.Random(0).shuffle(texts)
    some = texts[: round(_SHARE * len(texts))]
    inputs, export = folder / "abstracts.jsonl", folder / "export"
    shutil.rmtree(export, ignore_errors=True)
    write_documents((Document(str(i), text) for i, text in enumerate(texts)), inputs)
    tokens, seconds_in_python = _apart(_prepare_and_time_python, texts, export)

    def row(interface: str, timed: Sequence[str], seconds: float, **more: int) -> dict[str, Any]:
        figures = {"abstracts": len(timed), "tokens": sum(tokens[: len(timed)])}
        return {"interface": interface, **figures, "seconds": round(seconds, 3), **more}

    command = [*BIONER, "tag", str(inputs), "--output", str(folder / "tagged.jsonl")]
    rows = [
        row(PYTHON, texts, seconds_in_python),
        row(COMMAND, texts, _time_command(command)),
        row(SAVED_MODEL, some, _apart(_time_saved_model, some, export)),
    ]
    for size in _TEXTS_A_REQUEST:
        # A new server each time: the last has these texts' words in its cache.
        with running_server(str(export)) as server:
            _time_requests(server.url, texts[-2 * CLIENTS :], 1)
            rows.append(row(HTTP, some, _time_requests(server.url, some, size), a_request=size))
    sources = sorted({Path(source).name for source in sources})
    return {"sources": sources, "rows": rows, "start_up": _time_start_up()}


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that no interface inherits another's threads or memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _prepare_and_time_python(texts: Sequence[str], export: Path) -> tuple[list[int], float]:
    """Each text's tokens, and the seconds of `Tagger.tag`. It leaves an export for the others."""
    start_tensorflow()
    from bioner_tf.export.writing import export_model
    from bioner_tf.tagger import Tagger
    from bioner_tf.text.tokenizer import tokenize_documents

    tagger = Tagger.load()
    list(tagger.tag([_SENTENCE] * 100))
    seconds = _seconds(lambda: list(tagger.tag(texts)))
    export_model(tagger.model, export)
    documents = tokenize_documents((Document("", text) for text in texts), _JNLPBA_JOINERS)
    return [sum(map(len, document.sentences or ())) for document in documents], seconds


def _time_saved_model(texts: Sequence[str], export: Path) -> float:
    start_tensorflow()
    import tensorflow as tf

    model = tf.saved_model.load(export / "1")
    signature = model.signatures["serving_default"]
    signature(tf.constant([_SENTENCE]))
    calls = _in_groups(texts, _TEXTS_A_CALL)
    return _seconds(lambda: [signature(tf.constant(call))["count"].numpy() for call in calls])


def _time_requests(url: str, texts: Sequence[str], size: int) -> float:
    bodies = iter([json.dumps({"texts": group}) for group in _in_groups(texts, size)])

    def client(_: int) -> None:
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        for body in bodies:
            connection.request("POST", "/tag", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            answer = reply.read()
            if reply.status != 200:
                raise RuntimeError(f"the server answered {reply.status}: {answer!r}")
        connection.close()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return _seconds(lambda: list(pool.map(client, range(CLIENTS))))


def _time_start_up() -> dict[str, float]:
    commands = {
        "import tensorflow": [sys.executable, "-c", "import tensorflow"],
        "one sentence": [*BIONER, "tag", "--text", _SENTENCE],
        "help": [*BIONER, "--help"],
    }
    rounds = [list(map(_time_command, commands.values())) for _ in range(3)]
    medians = (round(statistics.median(own), 3) for own in zip(*rounds, strict=True))
    return dict(zip(commands, medians, strict=True))


def _time_command(command: Sequence[str]) -> float:
    return _seconds(lambda: subprocess.run(command, capture_output=True, check=True))


def _in_groups(texts: Sequence[str], size: int) -> list[Sequence[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]
