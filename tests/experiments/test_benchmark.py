import pytest

from bioner_tf.core.config import FULL_MODEL, ModelConfig, TrainConfig
from bioner_tf.core.documents import Sentence, Span
from bioner_tf.core.errors import BionerError
from experiments.benchmark import limit, measure, report, workloads
from experiments.benchmark.crew import equal_shares
from experiments.benchmark.measure import Entry
from experiments.benchmark.systems import LATENCY, OURS, TAGGING, TASKS, TRAINING, Setting, Threads
from experiments.benchmark.workloads import Budget
from experiments.harness.results import read_result
from experiments.peers import prepare

SENTENCES = [Sentence((f"w{i}", "binds", "DNA"), (Span(0, 1, "protein"),)) for i in range(200)]
SPLITS = {"train": SENTENCES}
TAGS = prepare.tag_set(SPLITS)
SETTING = Setting(Threads(1, 1), 100)


def test_rounds_meet_their_budget_and_repeat_no_sentence():
    workload = workloads.draw(SENTENCES, TAGS, Budget(2, training=121, tagging=30, latency=4))
    sizes = {
        task: [workloads.count_tokens(task, work) for work in workload[task]] for task in TASKS
    }
    assert sizes == {TRAINING: [240, 240], TAGGING: [30, 30], LATENCY: [6, 6]}
    tagged = [tokens for work in workload[TAGGING] + workload[LATENCY] for tokens in work]
    assert len(set(tagged)) == len(tagged)


def test_a_budget_beyond_the_corpus_is_refused():
    with pytest.raises(BionerError, match="too few sentences to time tagging"):
        workloads.draw(SENTENCES, TAGS, Budget(1, training=1, tagging=601, latency=1))


def test_processes_share_tokens_equally_and_lose_none():
    sentences = [["x"] * length for length in (6, 1, 1, 2, 2)]
    assert equal_shares(sentences, 2) == [sentences[:1], sentences[1:]]
    assert equal_shares(sentences, 1) == [sentences]


def test_the_best_setting_has_the_most_throughput_or_the_least_latency():
    other = Setting(Threads(2, 2), 100)
    trial = {
        Entry("tf1", task, setting): rounds
        for task in (TAGGING, LATENCY)
        for setting, rounds in ((SETTING, [2, 5]), (other, [4, 9]))
    }
    assert measure.best_entries(trial) == [
        Entry("tf1", TAGGING, other),
        Entry("tf1", LATENCY, SETTING),
    ]


def test_the_limit_counts_the_products_that_tokens_cannot_share():
    model = ModelConfig(word_dim=3, char_units=1, word_units=2)
    # Multiply-adds: recurrence 2 × 2 × 8, dense 4 × 5, spellings 2 × 2 × 8, vectors 2 × 3 × 8.
    expected = {"tagging": 2 * (32 + 20), "training": 2 * 3 * (32 + 20 + 32 + 48)}
    assert limit.operations_per_token(model, tag_count=5) == expected


def test_the_lead_is_by_medians_and_against_the_fastest_peer():
    figures = {  # Rounds of training, tagging and latency, and the peak in gigabytes.
        OURS: ([1, 10_000, 11_000], [40_000], [3], 1),
        "tf1": ([1_000], [4_000], [9], 3),
        "keras": ([1_250], [8_000], [12], 2),
        "torch": ([4_000], [10_000], [6], 1),
    }
    cells = [
        {"variant": FULL_MODEL, "case": "jnlpba", "system": system, "task": task, "rounds": rounds}
        | {"threads": SETTING.threads._asdict(), "slots": 100, "peak_bytes": peak * 1e9}
        for system, (*by_task, peak) in figures.items()
        for task, rounds in zip(TASKS, by_task, strict=True)
    ]
    results = {
        **dict.fromkeys(["commit", "hardware", "vectors"], "?"),
        **{"scale": 1, "seconds": 60, "flops": 1e11, "cells": cells, "interfaces": None},
        "versions": dict.fromkeys(figures, "1"),
        "budgets": dict.fromkeys(["main", "side"], workloads.MAIN_BUDGET._asdict()),
        "operations_per_token": {FULL_MODEL: {TRAINING: 1e7, TAGGING: 1e6}},
    }
    text = report.render(results)
    assert "| bioner-tf | 10,000 (1–11,000) | 40,000 | 3.00 | 1.00 | 1.00 |" in text
    assert "| against the fastest peer | 2.5× PyTorch | 4.0× PyTorch | 2.0× PyTorch |" in text
    assert "| matrix-product limit | 10,000 | 100,000 |" in text


def test_the_committed_page_is_that_of_the_committed_result():
    assert report.REPORT_FILE.read_text("utf-8") == report.render(read_result(report.RESULT_FILE))


def test_a_worker_does_every_round_in_its_own_process(tmp_path):
    job = prepare.write_job(
        tmp_path, "blstm-crf", TrainConfig(), SPLITS, None, with_sentences=False
    )
    workload = workloads.draw(SENTENCES, TAGS, Budget(2, training=1, tagging=9, latency=6))
    entries = [Entry(OURS, task, SETTING) for task in TASKS]
    with measure.warm_crews(entries, job, workload) as crews:
        figures = measure.measure(crews, workload)
    assert {entry: len(rounds) for entry, rounds in figures.items()} == dict.fromkeys(entries, 2)
    training, tagging, latency = (crews[entry] for entry in entries)
    assert training is not tagging is latency
    assert training.peak_bytes > 0


def test_a_worker_that_stops_is_an_error(tmp_path):
    workload = workloads.draw(SENTENCES, TAGS, Budget(1, 1, 1, 1))
    crews = measure.warm_crews([Entry(OURS, TAGGING, SETTING)], tmp_path / "no job", workload)
    with pytest.raises(BionerError, match="bioner-tf stopped"), crews:
        pass
