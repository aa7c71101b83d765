"""Measure the memory and the time of `bioner summarize` on made-up tagged abstracts.

python -m experiments.checks.summary --documents=10000,1000000

The abstracts are piped in, and the CSV file is thrown away as it is written. The report is
then used in Chromium, which must be on PATH.
"""

import json
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from absl import flags

from bioner_tf.core.errors import BionerError
from experiments.harness import results, script
from experiments.harness.browser import browser_tab

MOST_MEGABYTES = 2_000
_TYPES = (("Gene", "ncbigene:"), ("Disease", "mesh:D"), ("Chemical", "mesh:C"), ("Variant", ""))
_LABELS = ("Association", "Positive_Correlation", "Negative_Correlation")
_WORDS = " was measured in each of the groups, as was "
# About as many as an abstract of BioRED has.
_SENTENCES, _MENTIONS_A_SENTENCE, _CONCEPTS = 10, 3, 12
_VOCABULARY = 5_000_000


def abstracts(count: int) -> Iterator[dict]:
    """Tagged abstracts as JSONL has them. Concepts follow Zipf's law, so new ones keep coming."""
    draw = random.Random(0)
    for number in range(count):
        concepts = [int(_VOCABULARY ** draw.random()) for _ in range(_CONCEPTS)]
        text, entities, relations = f"Study {number}: ", [], []
        for _ in range(_SENTENCES):
            start, keys = len(text), []
            for concept in draw.sample(concepts, _MENTIONS_A_SENTENCE):
                label, prefix = _TYPES[concept % len(_TYPES)]
                word = f"{label}{concept}"
                entity = {"start": len(text), "end": len(text) + len(word), "label": label}
                entity |= {"text": word, "score": round(1 - draw.random() ** 4 / 2, 4)}
                keys.append(f"{prefix}{concept}" if prefix else word.lower())
                entities.append(entity | ({"ids": keys[-1:], "name": word} if prefix else {}))
                text += word + _WORDS
            text += "the rest. "
            relation = {"first": keys[0], "second": keys[1], "label": draw.choice(_LABELS)}
            relations.append(relation | {"score": draw.random(), "evidence": [start, len(text)]})
        yield {
            **{"id": str(20_000_000 + number), "text": text, "year": draw.randint(1990, 2025)},
            **{"entities": entities, "relations": relations},
        }


def time_report(path: Path) -> dict[str, int]:
    """The milliseconds of CPU for which each of a reader's steps keeps the page busy."""
    with browser_tab() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps = {
            "open": lambda: page.goto(path.as_uri()),
            "change table": lambda: page.get_by_role("tab", name="Relations").click(),
            "sort": lambda: page.get_by_role("button", name="with", exact=True).click(),
            "filter by score": lambda: page.get_by_label("Minimum score").fill("0.5"),
            "filter by type": lambda: page.locator("#legend button").first.click(),
            "search": lambda: page.get_by_label("Search").fill("gene1"),
            "show sentences": lambda: page.locator("#table tbody tr").first.click(),
        }
        spent, before = {}, 0.0
        for name, step in steps.items():
            step()
            page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
            metrics = session.send("Performance.getMetrics")["metrics"]
            now = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
            spent[name], before = round(1000 * (now - before)), now
        return spent


def measure(count: int, suffixes: list[str]) -> results.Result:
    """The cost of one command that writes a file for each of the suffixes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "summary.csv").symlink_to(os.devnull)
        paths = [Path(folder, f"summary.{suffix}") for suffix in suffixes]
        command = [*script.BIONER, "summarize", "-", *(f"--output={path}" for path in paths)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
            process.stdin.writelines(f"{json.dumps(each)}\n" for each in abstracts(count))
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise BionerError(f"the command failed on {count:,} documents")
        return {
            "documents": count,
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
            "peak_megabytes": round(usage.ru_maxrss * 1024 / 1e6),
            "file_megabytes": {p.suffix: round(p.stat().st_size / 1e6, 1) for p in paths},
            "report_milliseconds": next((time_report(p) for p in paths if p.suffix == ".html"), {}),
        }


def check_summary(documents: list[str], suffixes: list[str], output: str) -> None:
    """Measure each size, and fail if one takes too much memory."""
    runs = [measure(int(count), suffixes) for count in documents]
    failed = ["memory"] * any(run["peak_megabytes"] > MOST_MEGABYTES for run in runs)
    results.conclude_check(output, {"commit": results.current_commit(), "runs": runs}, failed)


if __name__ == "__main__":
    flags.DEFINE_list("documents", "10000,1000000", "How many abstracts each run has.")
    flags.DEFINE_list("suffixes", "html,xlsx,csv,graphml", "The kinds of file to write.")
    flags.DEFINE_string("output", "runs/summary.json", "The result file.")
    script.run(check_summary)
