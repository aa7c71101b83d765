import dataclasses
import uuid
from unittest.mock import Mock

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import Counts, Scores
from bioner_tf.model.folder import load_model
from bioner_tf.training import checkpoint, loop


def weights(model):
    return {name: weight.numpy() for name, weight in model.network.named_weights().items()}


def script_validation(monkeypatch, matches):
    """Validation gives these counts of right entities out of 100; None interrupts the run."""
    matches = iter(matches)

    def validate(*_):
        if (exact := next(matches)) is None:
            raise KeyboardInterrupt
        return Scores(Counts(100, 100, exact), {})

    monkeypatch.setattr(loop, "validate", validate)
    monkeypatch.setattr(loop, "calibrate", lambda *_: (1.0, 0.0))


def test_a_finished_folder_holds_the_model_its_history_and_its_curves(trained_folder):
    names = {path.name for path in trained_folder.iterdir()}
    assert names == {"model.json", "vocabulary.json", "weights.npz", "tensorboard"}
    provenance = load_model(trained_folder).provenance
    scores = [epoch["validation_f1"] for epoch in provenance["epochs"]]
    assert scores[provenance["best_epoch"] - 1] == 1
    assert provenance["vectors"]["name"] == "tiny.txt"
    curves = EventAccumulator(str(trained_folder / "tensorboard")).Reload()
    for name in ("loss", "validation_f1"):
        assert len(curves.Tensors(name)) == len(scores)


@pytest.mark.parametrize("recipe", ["paper", "best"])
def test_an_interrupted_run_ends_with_the_same_weights(tiny_job, tmp_path, monkeypatch, recipe):
    job = tiny_job(recipe, epochs=4)
    script_validation(monkeypatch, [10, 20, 30, 40, 10, 20, None, 30, 40])
    whole = loop.fit(job, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        loop.fit(job, tmp_path / "resumed")
    stored = (tmp_path / "resumed" / checkpoint.CHECKPOINT).read_bytes()
    with pytest.raises(BionerError, match=r"another run \(seed 1, not 2\)"):
        loop.fit(tiny_job(recipe, epochs=4, seed=2), tmp_path / "resumed")
    with pytest.raises(BionerError, match=r"another run \(.*crf True, not False"):
        loop.fit(tiny_job(recipe, "blstm", epochs=4), tmp_path / "resumed")
    shorter = dataclasses.replace(job.examples, train=job.examples.train[1:])
    with pytest.raises(BionerError, match="different corpus"):
        loop.fit(dataclasses.replace(job, examples=shorter), tmp_path / "resumed")
    assert (tmp_path / "resumed" / checkpoint.CHECKPOINT).read_bytes() == stored
    (tmp_path / "resumed" / ".checkpoint.npz.7.tmp").write_bytes(b"cut off by a kill")
    np.testing.assert_equal(weights(loop.fit(job, tmp_path / "resumed")), weights(whole))
    assert not list((tmp_path / "resumed").glob("*.tmp"))


def test_the_rate_decays_patience_ends_the_run_and_the_best_epoch_is_kept(
    tiny_job, tmp_path, monkeypatch
):
    script_validation(monkeypatch, [10, 50, 50, 20, 99])
    rates, snapshots = [], []

    def run_epoch(job, step, epoch):
        rates.append(step.optimizer.learning_rate.numpy())
        step.network.tag_head.dense.bias.assign(np.full(step.network.tag_head.tag_count, epoch))
        snapshots.append(epoch)
        return 1.0

    monkeypatch.setattr(loop, "_run_epoch", run_epoch)
    loop.fit(tiny_job("paper", "blstm", patience=2), tmp_path)
    assert snapshots == [1, 2, 3, 4]
    assert rates == pytest.approx([0.05 * 0.9**n for n in range(4)])
    assert set(weights(load_model(tmp_path))["dense.bias"]) == {2}


def test_the_average_is_kept_while_training_goes_on_from_the_latest_weights(
    tiny_job, tmp_path, monkeypatch
):
    script_validation(monkeypatch, [10, 20, 30] * 2)
    real_step, biases = loop.TrainStep.__call__, []

    def record(step, batch):
        loss = real_step(step, batch)
        biases.append(step.network.tag_head.dense.bias.numpy())
        return loss

    monkeypatch.setattr(loop.TrainStep, "__call__", record)
    loop.fit(tiny_job("best", "blstm", epochs=3, averaged_steps=0), tmp_path / "plain")
    unaveraged, biases = biases, []
    job = tiny_job("best", "blstm", epochs=3, averaged_steps=2)
    kept = loop.fit(job, tmp_path / "averaged")
    np.testing.assert_allclose(biases, unaveraged, atol=1e-5)
    average = 0
    for share, bias in zip([1] * 5 + [4 / 5, 4 / 6, 4 / 7] + [1 / 2] * 4, biases, strict=True):
        average = (1 - share) * average + share * bias
    np.testing.assert_allclose(weights(kept)["dense.bias"], average, atol=1e-6)


def test_a_finished_model_is_returned_but_never_overwritten(tiny_job, trained_folder):
    before = (trained_folder / "weights.npz").stat().st_mtime_ns
    job = tiny_job(epochs=9)
    assert loop.fit(job, trained_folder).provenance == load_model(trained_folder).provenance
    corpus = dataclasses.replace(job.examples, train=job.examples.train[1:])
    with pytest.raises(BionerError, match="different corpus"):
        loop.fit(dataclasses.replace(job, examples=corpus), trained_folder)
    assert (trained_folder / "weights.npz").stat().st_mtime_ns == before


def test_other_peoples_folders_are_refused(tiny_job, tmp_path):
    with checkpoint.claim_folder(tmp_path), pytest.raises(BionerError, match="another run is"):
        loop.fit(tiny_job(), tmp_path)
    (tmp_path / "weights.npz").write_text("mine")
    with pytest.raises(BionerError, match="holds other files"):
        loop.fit(tiny_job(), tmp_path)
    with pytest.raises(BionerError, match="this is a file"):
        loop.fit(tiny_job(), tmp_path / "weights.npz")
    assert (tmp_path / "weights.npz").read_text() == "mine"


def test_a_damaged_checkpoint_names_the_remedy(tiny_job, tmp_path):
    (tmp_path / checkpoint.CHECKPOINT).write_bytes(b"PK")
    with pytest.raises(BionerError, match=r"checkpoint.npz: .*name a new folder"):
        loop.fit(tiny_job("paper", "blstm"), tmp_path)


def test_an_epoch_repeats_a_small_corpus_in_new_orders(tiny_job):
    job, batches = tiny_job(min_epoch_batches=10), []
    for epoch in (1, 2):
        loop._run_epoch(job, Mock(side_effect=lambda batch: batches.append(batch) or 1.0), epoch)
    passes = [
        [s.tokens for batch in batches[start : start + 4] for s in batch]
        for start in range(0, len(batches), 4)
    ]
    assert len(set(map(tuple, passes))) == len(passes) == 6
    assert all(sorted(one) == sorted(s.tokens for s in job.examples.train) for one in passes)


@pytest.mark.parametrize("name", ["checkpoint.npz", "weights.npz", "vocabulary.json", "model.json"])
def test_a_full_disk_leaves_no_model_and_the_run_goes_on_afterwards(
    tiny_job, tmp_path, monkeypatch, full_device, name
):
    monkeypatch.setattr(loop, "validate", lambda *_: Scores(Counts(1, 1, 1), {}))
    monkeypatch.setattr(loop, "calibrate", lambda *_: (1.0, 0.0))
    epochs = []

    def fill_the_disk_once(job, step, epoch):
        epochs.append(epoch)
        if epochs == [1, 2]:
            monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=0))
            (tmp_path / f".{name}.{'0' * 32}.tmp").symlink_to(full_device)
        return 1.0

    monkeypatch.setattr(loop, "_run_epoch", fill_the_disk_once)
    job = tiny_job("paper", "blstm", epochs=2)
    with pytest.raises(BionerError, match=rf"{name}: cannot write here \(No space"):
        loop.fit(job, tmp_path)
    with pytest.raises(BionerError, match="has finished writing"):
        load_model(tmp_path)
    assert len(loop.fit(job, tmp_path).provenance["epochs"]) == 2
    assert epochs == ([1, 2, 2] if name == "checkpoint.npz" else [1, 2])


def test_curves_that_cannot_be_written_are_one_line(tiny_job, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CURVES", checkpoint.CHECKPOINT)
    with pytest.raises(BionerError, match=r"cannot write here \(Not a directory\)"):
        loop.fit(tiny_job("paper", "blstm"), tmp_path)


def test_a_run_that_finished_no_epoch_leaves_its_folder_to_another(tiny_job, tmp_path, monkeypatch):
    script_validation(monkeypatch, [None, 10])
    with pytest.raises(KeyboardInterrupt):
        loop.fit(tiny_job("paper", "blstm", epochs=1), tmp_path)
    model = loop.fit(tiny_job("paper", "blstm-crf", epochs=1), tmp_path)
    assert model.network.config.crf
