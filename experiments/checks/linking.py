"""What the stages after tagging cost, and what the lexicon costs."""

import itertools
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import ABBREVIATIONS, CONSISTENCY, LINK, STAGES
from bioner_tf.data.formats import read_inputs
from bioner_tf.lexicon.folder import FILE
from bioner_tf.lexicon.index import Lexicon
from experiments.harness import results, script
from experiments.peers.machine import hardware

_CHAINS = {
    "tagging": (),
    "with_abbreviations_and_link": (ABBREVIATIONS, LINK),
    "with_consistency_too": (ABBREVIATIONS, CONSISTENCY, LINK),
}
_WARMING_DOCUMENTS = 200
_LEAST_SPEED, _MOST_BUILD_SECONDS, _MOST_OPEN_SECONDS, _MOST_MEGABYTES = 0.7, 180, 0.3, 300


def check_linking(
    model: str, abstracts: list[str], count: int, lexicon: str | None, output: str
) -> None:
    """The arguments are the flags of `experiments.check_linking`."""
    result: dict[str, Any] = {"commit": results.current_commit(), "hardware": hardware()}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(lexicon or temporary)
        if not lexicon:
            result["build"] = _build(folder)
        result["open"] = _apart(_open, folder)
        for name, stages in _CHAINS.items():
            result[name] = _apart(_tag, model, stages, folder, abstracts, count)
    for name in list(_CHAINS)[1:]:
        own, plain = result[name], result["tagging"]
        own["share_of_speed"] = plain["seconds"] / own["seconds"]
        own["share_of_speed_by_cpu"] = plain["cpu_seconds"] / own["cpu_seconds"]
    faults = {
        "speed": result["with_abbreviations_and_link"]["share_of_speed"] < _LEAST_SPEED,
        "build": result.get("build", {}).get("seconds", 0) > _MOST_BUILD_SECONDS,
        "opening": result["open"]["seconds"] > _MOST_OPEN_SECONDS,
        "memory": result["open"]["most_megabytes"] > _MOST_MEGABYTES,
    }
    results.conclude_check(output, result, [name for name, fault in faults.items() if fault])


def _apart(job: Callable[..., dict[str, float]], *arguments: object) -> dict[str, float]:
    """In a new process, so that no cache is warm and no memory is taken yet."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def _build(folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    command = [*script.BIONER, "lexicon", "--output", folder]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        raise BionerError("the lexicon was not built; mend that, or give --lexicon")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": used.ru_utime + used.ru_stime,
        "peak_megabytes": used.ru_maxrss / 1000,
    }


def _open(folder: Path) -> dict[str, float]:
    before, start = _megabytes(), time.perf_counter()
    lexicon = Lexicon(folder)
    seconds, added = time.perf_counter() - start, _megabytes() - before
    # The file is mapped, so look-ups can bring no more into memory than its size.
    most = added + (folder / FILE).stat().st_size / 1e6
    concepts = sum(lexicon.labels.values())
    return {"concepts": concepts, "seconds": seconds, "megabytes": added, "most_megabytes": most}


def _tag(
    model: str, stages: tuple[str, ...], folder: Path, abstracts: list[str], count: int
) -> dict[str, float]:
    from bioner_tf import Tagger

    documents = list(itertools.islice(read_inputs(abstracts), _WARMING_DOCUMENTS + count))
    if len(documents) < _WARMING_DOCUMENTS + count:
        raise BionerError(f"--abstracts has only {len(documents)} texts; lower --count")
    skip = [name for name in STAGES if name not in stages]
    tagger = Tagger.load(model, skip=skip, lexicon=folder if LINK in stages else False)
    list(tagger.tag(documents[:_WARMING_DOCUMENTS]))
    start, cpu = time.perf_counter(), time.process_time()
    entities = sum(len(each.entities) for each in tagger.tag(documents[_WARMING_DOCUMENTS:]))
    return {
        "documents": count,
        "entities": entities,
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu,
        "megabytes": _megabytes(),
    }


def _megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
