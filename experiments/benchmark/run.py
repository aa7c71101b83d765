"""One run of the benchmark, from the corpora to the content of its result file."""

import dataclasses
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bioner_tf.core.config import FULL_MODEL, VARIANTS, TrainConfig
from bioner_tf.core.documents import Sentence
from experiments.benchmark import limit, measure, workloads
from experiments.benchmark.crew import benchmark_cores
from experiments.benchmark.interfaces import time_interfaces
from experiments.benchmark.measure import Entry
from experiments.benchmark.systems import SYSTEMS, TASKS, TRAINING
from experiments.benchmark.workloads import CASES, MAIN_CASE, Budget, Workload
from experiments.harness.results import ROOT, Result, current_commit
from experiments.peers import environments, prepare
from experiments.peers.machine import hardware

WORK_FOLDER = ROOT / "runs/benchmark"


@dataclasses.dataclass(frozen=True)
class Plan:
    """What to time. The trial runs on the first variant; peak memory is read after each case."""

    systems: tuple[str, ...] = tuple(SYSTEMS)
    variants: tuple[str, ...] = (FULL_MODEL,)
    cases: tuple[str, ...] = (MAIN_CASE,)
    tasks: tuple[str, ...] = TASKS
    interfaces: bool = True
    scale: float = 1


class Run:
    def __init__(self, plan: Plan, vectors: str | None, abstracts: Sequence[str] = ()) -> None:
        self._abstracts = abstracts
        self._started = time.monotonic()
        self._plan = plan
        splits = prepare.jnlpba_splits()
        self._tags = prepare.tag_set(splits)
        self._cases = {case: workloads.case_sentences(case, splits) for case in plan.cases}
        # Without BC5CDR's words in the vocabulary, that case would be all one unknown word.
        self._splits = {**splits, "bc5cdr": self._cases.get("bc5cdr", [])}
        self._vectors = prepare.corpus_vectors(vectors, self._splits)
        self._warm_up = self._draw(workloads.warm_up_sentences(splits), workloads.WARM_UP_BUDGET)
        self._versions: dict[str, str] = {}

    def results(self) -> Result:
        commit = current_commit()
        os.sched_setaffinity(0, benchmark_cores())
        trial = self._try_settings()
        entries = measure.best_entries(trial)
        largest = [[workloads.largest_batch(self._splits["train"], self._tags)]]
        warm_up = {**self._warm_up, TRAINING: largest}
        cells = [
            cell for name in self._plan.variants for cell in self._time(name, entries, warm_up)
        ]
        interfaces = None
        if self._plan.interfaces:
            self._say("timing each interface on raw abstracts")
            interfaces = time_interfaces(self._abstracts, self._plan.scale, WORK_FOLDER)
        budgets = {"main": workloads.MAIN_BUDGET, "side": workloads.SIDE_BUDGET}
        return {
            "commit": commit,
            "hardware": hardware(),
            "versions": self._versions,
            "vectors": self._vectors.name,
            "trained_table": True,
            "scale": self._plan.scale,
            "budgets": {
                name: own.scaled(self._plan.scale)._asdict() for name, own in budgets.items()
            },
            "flops": float(environments.run(environments.OWN, limit.__name__)),
            "operations_per_token": {name: self._operations(name) for name in self._plan.variants},
            "seconds": round(time.monotonic() - self._started),
            "trial": [_record(entry, rounds) for entry, rounds in trial.items()],
            "cells": cells,
            "interfaces": interfaces,
        }

    def _try_settings(self) -> dict[Entry, list[float]]:
        self._say("trying each system's settings")
        entries = measure.candidates(self._plan.systems, self._plan.tasks)
        with measure.warm_crews(entries, self._job(self._plan.variants[0]), self._warm_up) as crews:
            return measure.measure(crews, self._draw(self._splits["train"], workloads.TRIAL_BUDGET))

    def _time(self, variant: str, entries: Sequence[Entry], warm_up: Workload) -> Iterator[dict]:
        if variant != self._plan.variants[0]:
            entries = [entry for entry in entries if SYSTEMS[entry.system].has_our_network]
        self._say(f"warming up {variant}")
        with measure.warm_crews(entries, self._job(variant), warm_up) as crews:
            for case, sentences in self._cases.items():
                self._say(f"timing {variant} on {CASES[case]}")
                budget = workloads.MAIN_BUDGET if case == MAIN_CASE else workloads.SIDE_BUDGET
                for entry, rounds in measure.measure(crews, self._draw(sentences, budget)).items():
                    self._versions[entry.system] = crews[entry].version
                    peak = {"peak_bytes": crews[entry].peak_bytes}
                    yield {"variant": variant, "case": case, **_record(entry, rounds), **peak}

    def _draw(self, sentences: Sequence[Sentence], budget: Budget) -> Workload:
        return workloads.draw(sentences, self._tags, budget.scaled(self._plan.scale))

    def _job(self, variant: str) -> Path:
        return prepare.write_job(
            WORK_FOLDER, variant, TrainConfig(), self._splits, self._vectors, with_sentences=False
        )

    def _operations(self, variant: str) -> dict[str, int]:
        model = VARIANTS[variant]
        if model.pretrained_words:
            model = dataclasses.replace(model, word_dim=self._vectors.table.shape[1])
        return limit.operations_per_token(model, len(self._tags))

    def _say(self, message: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - self._started), 60)
        print(f"{minutes:2}:{seconds:02} {message}", file=sys.stderr)


def _record(entry: Entry, rounds: Sequence[float]) -> dict[str, Any]:
    setting = {"threads": entry.setting.threads._asdict(), "slots": entry.setting.slots}
    figures = [round(figure, 3) for figure in rounds]
    return {"system": entry.system, "task": entry.task, **setting, "rounds": figures}
