"""Draw the benchmark's report from its result file. Run it to redraw the committed one."""

import statistics
from collections.abc import Mapping
from typing import Any, NamedTuple

from bioner_tf.core.config import FULL_MODEL
from bioner_tf.files.output import write_text
from experiments.benchmark.interfaces import CLIENTS, HTTP, SAVED_MODEL
from experiments.benchmark.systems import LATENCY, OURS, PEERS, SYSTEMS, TAGGING, TASKS, TRAINING
from experiments.benchmark.workloads import CASES, MAIN_CASE
from experiments.harness.markdown import table
from experiments.harness.results import COMMITTED, ROOT, Result, read_result

RESULT_FILE = COMMITTED / "benchmark/benchmark.json"
REPORT_FILE = ROOT / "docs/benchmark.md"

MEMORY = "memory"
_MEMORY_CEILING_GB = 2
_MISSING = ""
_INTERFACE_LEAD = 2.5
_SHARES_OF_PYTHON = {SAVED_MODEL: 0.8, HTTP: 0.6}


class Target(NamedTuple):
    """How many times better than the best of `peers` we are to be, on the main cell."""

    title: str
    quantity: str
    peers: tuple[str, ...]
    must_reach: float
    go_for: float | None


_OTHERS = tuple(peer for peer in PEERS if peer != "tf1")
TARGETS = (
    Target("training against TF 1.14", TRAINING, ("tf1",), 9, 14),
    Target("training against the fastest other peer", TRAINING, _OTHERS, 2.7, 4),
    Target("training against stock Keras", TRAINING, ("keras",), 7, None),
    Target("tagging against TF 1.14", TAGGING, ("tf1",), 13, 20),
    Target("tagging against the fastest other peer", TAGGING, _OTHERS, 2.5, 4),
    Target("one sentence against the fastest peer", LATENCY, PEERS, 1, 2),
    Target("peak memory in training, TF 1.14's over ours", MEMORY, ("tf1",), 1, 2),
)


def _cells(results: Result, task: str, variant: str, case: str) -> dict[str, Mapping[str, Any]]:
    return {
        cell["system"]: cell
        for cell in results["cells"]
        if (cell["task"], cell["variant"], cell["case"]) == (task, variant, case)
    }


def _medians(results: Result, task: str, variant: str, case: str) -> dict[str, float]:
    cells = _cells(results, task, variant, case)
    return {system: statistics.median(cell["rounds"]) for system, cell in cells.items()}


def _peaks(results: Result, task: str, variant: str) -> dict[str, float]:
    cells = _cells(results, task, variant, MAIN_CASE)
    return {system: cell["peak_bytes"] / 1e9 for system, cell in cells.items()}


def lead(
    quantity: str, values: Mapping[str, float], peers: tuple[str, ...]
) -> tuple[float, str] | None:
    """How many times better we are than the best of `peers`, and which that is."""
    exponent = -1 if quantity in (LATENCY, MEMORY) else 1
    if OURS not in values:
        return None
    ratios = [((values[OURS] / values[peer]) ** exponent, peer) for peer in peers if peer in values]
    return min(ratios, default=None)


def _figure(quantity: str, value: float | None) -> str:
    if value is None:
        return _MISSING
    return f"{value:.2f}" if quantity in (LATENCY, MEMORY) else f"{value:,.0f}"


def _goal(ratio: float, goal: float | None) -> str:
    return _MISSING if goal is None else f"{goal:g}×, {'met' if ratio >= goal else 'missed'}"


def _introduction(results: Result) -> str:
    scale = "" if results["scale"] == 1 else f" Every budget was scaled by {results['scale']:g}."
    return f"""\
# Benchmark

```
make benchmark
```

It needs Linux on x86-64 and micromamba, and builds the peers' environments under `.peers/`.
This run took {results["seconds"] / 60:.0f} minutes at commit {results["commit"]}, on
{results["hardware"]}.
Its word vectors were `{results["vectors"]}`.{scale}"""


def _targets(results: Result) -> str:
    rows = []
    peaks = _peaks(results, TRAINING, FULL_MODEL)
    for target in TARGETS:
        values = _medians(results, target.quantity, FULL_MODEL, MAIN_CASE)
        if found := lead(
            target.quantity, peaks if target.quantity == MEMORY else values, target.peers
        ):
            ratio, peer = found
            goals = (_goal(ratio, goal) for goal in (target.must_reach, target.go_for))
            rows.append([target.title, SYSTEMS[peer].title, f"{ratio:.2f}×", *goals])
    if OURS in peaks:
        verdict = "met" if peaks[OURS] < _MEMORY_CEILING_GB else "missed"
        ceiling = f"below {_MEMORY_CEILING_GB} GB, {verdict}"
        rows.append(
            ["peak memory in training", _MISSING, f"{peaks[OURS]:.2f} GB", ceiling, _MISSING]
        )
    header = ["full model on JNLPBA", "peer", "measured", "must reach", "go for"]
    text = (
        "Each ratio is how many times better bioner-tf is than that peer. The project has a floor "
        'for it ("must reach") and a goal ("go for").'
    )
    return f"## Targets\n\n{text}\n\n{table(header, rows, (0, 1, 3, 4))}" if rows else ""


def _main_cell(results: Result) -> str:
    def spread(task: str, system: str) -> str:
        cell = _cells(results, task, FULL_MODEL, MAIN_CASE).get(system)
        if cell is None:
            return _MISSING
        middle, low, high = (
            _figure(task, f(cell["rounds"])) for f in (statistics.median, min, max)
        )
        return f"{middle} ({low}–{high})"

    rows = [
        [SYSTEMS[system].title, *figures]
        for system in results["versions"]
        if any(figures := [spread(task, system) for task in TASKS])
    ]
    if not rows:
        return ""
    rows.append(["matrix-product limit", *(_limit(results, task, FULL_MODEL) for task in TASKS)])
    header = ["system", "training, tokens/s", "tagging, tokens/s", "one sentence, ms"]
    return f"""\
## The full model on JNLPBA

The median round, with the lowest and the highest.

{table(header, rows)}

The limit is this machine's {results["flops"] / 1e9:.0f} GFLOPS on one large float32 product (the
better of NumPy and TensorFlow), divided by the operations in the products that no two tokens can
share: those of the word BiLSTM and the dense layer, less the input product when tagging."""


def _interfaces(results: Result) -> str:
    if not (timed := results["interfaces"]):
        return ""
    tagging = _medians(results, TAGGING, FULL_MODEL, MAIN_CASE)
    peer = max((tagging[system] for system in PEERS if system in tagging), default=None)
    speeds = [row["tokens"] / row["seconds"] for row in timed["rows"]]
    rows = []
    for row, speed in zip(timed["rows"], speeds, strict=True):
        lead_over_peer, share = peer and speed / peer, speed / speeds[0]
        title = row["interface"]
        if "a_request" in row:
            title += f", {CLIENTS} clients, {row['a_request']} a request"
        if row["interface"] in _SHARES_OF_PYTHON:
            goal = _SHARES_OF_PYTHON[row["interface"]]
            target = f"{goal:.0%} of Python, {'met' if share >= goal else 'missed'}"
        else:
            target = _goal(lead_over_peer, _INTERFACE_LEAD) if lead_over_peer else _MISSING
        figures = [f"{row['abstracts']:,}", f"{row['abstracts'] / row['seconds']:.0f}"]
        figures += [f"{speed:,.0f}", f"{lead_over_peer:.2f}×" if lead_over_peer else _MISSING]
        rows.append([title, *figures, f"{share:.0%}", target])
    header = ["interface", "abstracts", "abstracts/s", "tokens/s", "against the best peer"]
    start_up = timed["start_up"]
    return f"""\
## Raw abstracts, through each interface

The bundled model, whose network is smaller than the paper's, with tokenising and probabilities.
Each interface starts with an empty word cache. The command's time is its whole process,
with starting TensorFlow, reading and writing. The HTTP clients share the two cores with the server.
Tokens are counted as JNLPBA cuts them, and the peer is the fastest on its tokens above.
The abstracts (`ABSTRACTS=`) came from: {", ".join(timed["sources"])}.

{table([*header, "of Python", "must reach"], rows, (0, 6))}

From a cold process, `import tensorflow` takes {start_up["import tensorflow"]:.1f} s,
`bioner tag --text` with one sentence {start_up["one sentence"]:.1f} s, and `bioner --help`
{start_up["help"]:.2f} s."""


def _limit(results: Result, task: str, variant: str) -> str:
    operations = results["operations_per_token"][variant].get(task)
    return _figure(task, operations and results["flops"] / operations)


def _grid(results: Result, task: str, title: str) -> str:
    cells = [cell for cell in results["cells"] if cell["task"] == task]
    systems = list(dict.fromkeys(cell["system"] for cell in cells))
    rows = []
    for variant, case in dict.fromkeys((cell["variant"], cell["case"]) for cell in cells):
        values = _medians(results, task, variant, case)
        found = lead(task, values, PEERS)
        figures = [_figure(task, values.get(system)) for system in systems]
        limit = [] if task == LATENCY else [_limit(results, task, variant)]
        ratio = f"{found[0]:.2f}×" if found else _MISSING
        rows.append([f"`{variant}`", CASES[case], *figures, *limit, ratio])
    titles = [SYSTEMS[system].title for system in systems] + ([] if task == LATENCY else ["limit"])
    header = ["variant", "sentences", *titles, "against the best peer"]
    return f"## {title}\n\n{table(header, rows, (0, 1))}" if rows else ""


def _memory(results: Result) -> str:
    systems = list(results["versions"])
    rows = [
        [f"`{variant}`", task, *(_figure(MEMORY, peaks.get(system)) for system in systems)]
        for task in (TRAINING, TAGGING)
        for variant in results["operations_per_token"]
        if (peaks := _peaks(results, task, variant))
    ]
    header = ["variant", "task", *(SYSTEMS[system].title for system in systems)]
    text = (
        "The peak resident size on JNLPBA, summed where a system tags in two processes. Training "
        "includes the epoch's largest batch, but no validation pass."
    )
    return f"## Peak memory, GB\n\n{text}\n\n{table(header, rows, (0, 1))}" if rows else ""


def _setting(cell: Mapping[str, Any]) -> str:
    threads = cell["threads"]
    if threads["processes"] > 1:
        text = "one core" if cell["task"] == LATENCY else "a process a core"
    else:
        text = f"{threads['intra']} intra-op, {threads['inter']} inter-op"
    return text + (
        f"; {cell['slots']:,} tokens" if cell["slots"] and cell["task"] == TAGGING else ""
    )


def _method(results: Result) -> str:
    chosen = {(cell["system"], cell["task"]): _setting(cell) for cell in results["cells"]}
    rows = [
        [SYSTEMS[system].title, version, SYSTEMS[system].description]
        + [chosen.get((system, task), _MISSING) for task in TASKS]
        for system, version in results["versions"].items()
    ]
    header = ["system", "library", "what it runs", "training", "tagging", "one sentence"]
    main, side = results["budgets"]["main"], results["budgets"]["side"]
    return f"""\
## Method

{table(header, rows, range(len(header)))}

- A short trial on the first variant picks each system's threads and its tagging batch size. Peers
  tag batches sorted by length; all train on the same random batches of 40 sentences.
- Each system has its own processes. After a warm-up and one garbage collection they take turns on
  the same sentences, from token strings to tags or spans. Throughput counts real tokens, never
  padding.
- The full model on JNLPBA gets {main["rounds"]} rounds of {main["training"]:,} training and
  {main["tagging"]:,} tagging tokens. Other rows get {side["rounds"]} of {side["training"]:,} and
  {side["tagging"]:,}, so they are noisier: a full garbage collection can land in one.
  No round repeats a sentence.
- Ours keeps the encodings of the words that it has met, as `Tagger` does. That cache starts empty,
  and fills from the warm-up and the earlier rounds.
- The networks are untrained, so ours builds far more spans than a trained one would. On BC5CDR they
  keep JNLPBA's tag set.

To time less, pass flags; such a run prints its report and writes only under `runs/benchmark/`:

```
python -m experiments.benchmark --systems=ours --variants={FULL_MODEL} --cases={MAIN_CASE} \\
    --nointerfaces
```"""


def render(results: Result) -> str:
    sections = (
        _introduction(results),
        _targets(results),
        _main_cell(results),
        _interfaces(results),
        _grid(results, TRAINING, "Training, tokens a second"),
        _grid(results, TAGGING, "Tagging, tokens a second"),
        _grid(results, LATENCY, "One sentence, median milliseconds"),
        _memory(results),
        _method(results),
    )
    return "\n\n".join(filter(None, sections)) + "\n"


if __name__ == "__main__":
    write_text(REPORT_FILE, render(read_result(RESULT_FILE)))
