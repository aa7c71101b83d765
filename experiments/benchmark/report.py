"""Draw the benchmark's report from its result file. Run it to redraw the committed one."""

import statistics
from collections.abc import Mapping
from typing import Any

from bioner_tf.files.output import write_text
from experiments.benchmark.interfaces import CLIENTS
from experiments.benchmark.systems import LATENCY, OURS, SYSTEMS, TAGGING, TASKS, TRAINING
from experiments.benchmark.workloads import CASES
from experiments.harness.markdown import table
from experiments.harness.results import COMMITTED, ROOT, Result, read_result

RESULT_FILE = COMMITTED / "benchmark/benchmark.json"
REPORT_FILE = ROOT / "docs/benchmark.md"

type Cell = Mapping[str, Any]

_SPEEDS = {
    TRAINING: "training, tokens/s",
    TAGGING: "tagging, tokens/s",
    LATENCY: "one sentence, ms",
}


def _introduction(results: Result) -> str:
    scale = "" if results["scale"] == 1 else f" Every budget was scaled by {results['scale']:g}."
    state = "trained" if results.get("trained_table") else "**frozen**"
    return f"""\
# Benchmark

```sh
make benchmark
```

It writes this page. It needs Linux on x86-64 and micromamba, and builds the peers' environments
under `.peers/`. This run took {results["seconds"] / 60:.0f} minutes at commit {results["commit"]},
on {results["hardware"]}.
Every system's word table was {state}, and started from `{results["vectors"]}`.{scale}"""


def _figure(task: str, value: float) -> str:
    return f"{value:.2f}" if task == LATENCY else f"{value:,.0f}"


def _spread(cell: Cell) -> str:
    rounds = cell["rounds"]
    middle, low, high = (_figure(cell["task"], f(rounds)) for f in (statistics.median, min, max))
    return f"{middle} ({low}–{high})" if len(rounds) > 1 else middle


def _lead(task: str, cells: Mapping[tuple[str, str], Cell]) -> str:
    """How many times faster we are than the fastest peer, and which that is."""
    medians = {s: statistics.median(cell["rounds"]) for (s, t), cell in cells.items() if t == task}
    if (ours := medians.pop(OURS, None)) is None or not medians:
        return ""
    exponent = -1 if task == LATENCY else 1
    ratio, peer = min(((ours / theirs) ** exponent, peer) for peer, theirs in medians.items())
    return f"{ratio:.1f}× {SYSTEMS[peer].title}"


def _comparison(results: Result, variant: str, case: str) -> str:
    own = (cell for cell in results["cells"] if (cell["variant"], cell["case"]) == (variant, case))
    cells = {(cell["system"], cell["task"]): cell for cell in own}
    rows = []
    for system in dict.fromkeys(system for system, _ in cells):
        by_task = [cells.get((system, task)) for task in TASKS]
        speeds = [_spread(cell) if cell else "" for cell in by_task]
        peaks = [f"{cell['peak_bytes'] / 1e9:.2f}" if cell else "" for cell in by_task[:2]]
        rows.append([SYSTEMS[system].title, *speeds, *peaks])
    rows.append(["against the fastest peer", *(_lead(task, cells) for task in TASKS), "", ""])
    operations = results["operations_per_token"][variant]
    limits = [_figure(task, results["flops"] / operations[task]) for task in (TRAINING, TAGGING)]
    rows.append(["matrix-product limit", *limits, "", "", ""])
    header = ["system", *_SPEEDS.values(), "training, GB", "tagging, GB"]
    return f"## `{variant}` on {CASES[case]}\n\n{table(header, rows)}"


def _legend(results: Result) -> str:
    return f"""\
- A speed is the median round's, with the lowest and the highest.
- Memory is the peak resident size, summed where a system tags in two processes. Training includes
  the epoch's largest batch, but no validation pass.
- The limit is this machine's {results["flops"] / 1e9:.0f} GFLOPS on one large float32 product (the
  better of NumPy and TensorFlow), divided by the operations in the products that no two tokens can
  share: those of the word BiLSTM and the dense layer, less the input product when tagging."""


def _interfaces(results: Result) -> str:
    if not (timed := results["interfaces"]):
        return ""
    rows = []
    for row in timed["rows"]:
        title = row["interface"]
        if "a_request" in row:
            title += f", {CLIENTS} clients, {row['a_request']} a request"
        speeds = (f"{row[count] / row['seconds']:,.0f}" for count in ("abstracts", "tokens"))
        rows.append([title, f"{row['abstracts']:,}", *speeds])
    start_up = timed["start_up"]
    return f"""\
## Raw abstracts, through each interface

The bundled `jnlpba`, whose network is smaller than the paper's, with tokenising and probabilities.
Each is timed once, from an empty word cache. The command's time is its whole process, with
starting TensorFlow, reading and writing. The HTTP clients share the two cores with the server.
Tokens are counted as JNLPBA cuts them.
The abstracts (`ABSTRACTS=`) came from: {", ".join(timed["sources"])}.

{table(["interface", "abstracts", "abstracts/s", "tokens/s"], rows)}

From a cold process, `import tensorflow` takes {start_up["import tensorflow"]:.1f} s,
`bioner tag --text` with one sentence {start_up["one sentence"]:.1f} s, and `bioner --help`
{start_up["help"]:.2f} s."""


def _setting(cell: Cell) -> str:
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
        + [chosen.get((system, task), "") for task in TASKS]
        for system, version in results["versions"].items()
    ]
    header = ["system", "library", "what it runs", "training", "tagging", "one sentence"]
    budget = results["budgets"]["main"]
    return f"""\
## Method

{table(header, rows, range(len(header)))}

- A short trial picks each system's threads and its tagging batch size. Peers tag batches sorted by
  length; all train on the same random batches of 40 sentences.
- Each system has its own processes. After a warm-up and one garbage collection they take turns on
  the same sentences, from token strings to tags or spans. Throughput counts real tokens, never
  padding.
- There are {budget["rounds"]} rounds of {budget["training"]:,} training and {budget["tagging"]:,}
  tagging tokens. No round repeats a sentence.
- Ours keeps the encodings of the words that it has met, as `Tagger` does. That cache starts empty,
  and fills from the warm-up and the earlier rounds. Its pass over the whole word table, which
  training makes once an epoch, is not timed.
- The networks are untrained, so ours builds far more spans than a trained one would.

## Timing something else

`--systems`, `--tasks`, `--variants` and `--cases` choose the rows, and `--help` lists their values.
The other cases (BC5CDR, short and long sentences) get one round, so they are noisy. Such a run
prints its report and writes only under `runs/benchmark/`:

```sh
python -m experiments.benchmark --systems=ours,torch --tasks=training --nointerfaces
```"""


def render(results: Result) -> str:
    """The page for the `results` of one run."""
    timed = dict.fromkeys((cell["variant"], cell["case"]) for cell in results["cells"])
    sections = (
        _introduction(results),
        *(_comparison(results, variant, case) for variant, case in timed),
        _legend(results),
        _interfaces(results),
        _method(results),
    )
    return "\n\n".join(filter(None, sections)) + "\n"


if __name__ == "__main__":
    write_text(REPORT_FILE, render(read_result(RESULT_FILE)))
