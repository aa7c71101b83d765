import ast
import json

import numpy as np
import pytest

from bioner_tf.core.config import FULL_MODEL, TrainConfig
from bioner_tf.core.documents import Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.training.sampling import epoch_batches
from bioner_tf.vectors.tables import WordVectors
from experiments.harness.results import ROOT
from experiments.paper.tf1 import driver, epochs
from experiments.peers import environments, prepare
from experiments.peers.job import Job, map_by_length

GENE = Sentence(("IL-2", "gene", "acts"), (Span(0, 2, "DNA"),))
SPLITS = {
    "train": [GENE, Sentence(("cells",)), Sentence(("it", "acts"))],
    "validation": [GENE],
    "test": [Sentence(("κB", "gene"), (Span(0, 1, "DNA"),))],
}
TRAINING = TrainConfig(batch_size=2, epochs=6, patience=2)


def write(parent, training=TRAINING, value=1.0):
    vectors = WordVectors(("gene", "κB"), np.float32([[value, 2], [3, 4]]), "tiny.txt", "")
    return prepare.write_job(parent, FULL_MODEL, training, SPLITS, vectors)


def test_a_job_holds_the_batches_that_training_draws(tmp_path):
    job = Job(write(tmp_path))
    for epoch in (1, 6):
        expected = [
            [list(SPLITS["train"][index].tokens) for index in batch]
            for batch in epoch_batches(3, 2, TRAINING.seed, epoch)
        ]
        assert [[example.tokens for example in batch] for batch in job.batches(epoch)] == expected
    assert [job.tags[tag] for tag in job.splits["train"][0].tags] == ["B-DNA", "E-DNA", "O"]


def test_test_words_get_their_vectors_but_add_no_characters(tmp_path):
    job = Job(write(tmp_path))
    batch = job.encode([["κB", "IL-2"], ["gene"]])
    assert job.vectors[batch.words].tolist() == [[[3, 4], [0, 0]], [[1, 2], [0, 0]]]
    assert batch.word_lengths.tolist() == [[2, 4], [4, 0]]
    spelled = [
        ["".join(["?", *job.characters][i] for i in ids) for ids in row] for row in batch.characters
    ]
    assert spelled == [["????", "IL-2"], ["gene", "????"]]


def test_a_word_that_the_vectors_lack_has_a_row_of_its_own(tmp_path):
    job = Job(write(tmp_path))
    ids = job.encode([["IL-2", "acts", "never seen"]]).words[0]
    assert len(set(ids)) == 3 and not job.vectors[ids].any()


def test_the_baseline_counts_tags_as_the_official_script_does(tmp_path):
    folder = write(tmp_path)
    job = Job(folder)
    inside, end = job.tags.index("I-DNA"), job.tags.index("E-DNA")
    outcome = {"loss": 1, "validation": [[inside, end, 0]], "test": [[0, 0]]}
    epochs.epoch_folder(folder, 1).mkdir()
    (epochs.epoch_folder(folder, 1) / epochs.OUTCOME_FILE).write_text(json.dumps(outcome))
    assert driver.read_epoch(folder, job, 1).validation.overall.predicted == 0


@pytest.mark.parametrize(
    ("patterns", "version"),
    [
        ("paper/tf1/[_enpt]*.py peers/job.py benchmark/worker.py benchmark/runners/tf1.py", (3, 6)),
        ("__init__.py */__init__.py */*/__init__.py", (3, 6)),
        ("paper/compare/addons_answers.py benchmark/runners/[st]*.py", (3, 11)),
    ],
)
def test_what_runs_in_an_old_environment_has_its_syntax(patterns, version):
    paths = [path for each in patterns.split() for path in (ROOT / "experiments").glob(each)]
    assert paths
    for path in paths:
        ast.parse(path.read_text("utf-8"), path, feature_version=version)


def test_only_an_equal_job_reuses_a_folder(tmp_path):
    folder = write(tmp_path)
    assert write(tmp_path) == folder
    assert write(tmp_path, value=5.0) != folder
    assert write(tmp_path, TrainConfig(batch_size=2, epochs=6, patience=2, decay=0.5)) != folder


def test_sorted_batches_respect_their_size_and_the_order_given():
    sentences = [["x"] * length for length in (3, 9, 1, 2, 3)]
    seen = []

    def lengths(batch):
        seen.append([len(tokens) for tokens in batch])
        return seen[-1]

    assert map_by_length(lengths, sentences, slots=6) == [3, 9, 1, 2, 3]
    assert seen == [[1, 2], [3, 3], [9]]


def test_the_baseline_stops_when_patience_runs_out_and_selects_by_validation(tmp_path):
    folder = write(tmp_path)
    wrong, right = [[0, 0, 0]], [[1, 3, 0]]
    for number, validation in enumerate([wrong, right, wrong, right], 1):
        outcome = {"loss": 1 / number, "validation": validation, "test": [[4 * (number > 2), 0]]}
        epochs.epoch_folder(folder, number).mkdir()
        (epochs.epoch_folder(folder, number) / epochs.OUTCOME_FILE).write_text(json.dumps(outcome))
    number, best = driver.run_recipe(folder)
    assert (number, best.validation.overall.f1, best.test.overall.f1) == (2, 1, 0)
    assert epochs.finished_epochs(folder) == 4


def test_a_missing_environment_says_how_to_build_it():
    with pytest.raises(BionerError, match="make peers"):
        environments.run("absent", "json.tool")
