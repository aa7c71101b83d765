"""What earlier releases wrote, kept in fixtures/released, still opens."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.files.arrays import read_arrays
from bioner_tf.tagger import Tagger
from bioner_tf.training.loop import fit
from bioner_tf.training.run import train

RELEASED = Path(__file__).parent / "fixtures" / "released"
FIRST = RELEASED / "0.1.0" / "text"


def losses(folder):
    epochs = json.loads((folder / "model.json").read_bytes())["provenance"]["epochs"]
    return [epoch["loss"] for epoch in epochs]


@pytest.fixture
def first_job(tiny_job):
    job = tiny_job("text", epochs=15)
    return replace(job, train=replace(job.train, tag_rule="conlleval", reads_layout=False))


@pytest.fixture
def train_as(corpus_file):
    """The command behind the later fixtures. Their recipes had far smaller networks than ours."""

    def run(recipe, folder, /, **options):
        corpus = corpus_file if recipe == "best" else RELEASED / "titles.jsonl"
        options = {"recipe": recipe, "epochs": 2, "vectors": RELEASED / "vectors.txt"} | options
        return train(corpus, folder, **options)

    return run


def test_a_model_folder_of_version_1_tags_as_it_did():
    (document,) = Tagger.load(FIRST / "model").tag("IL-2 activates T cells.")
    found = [(entity.text, entity.label, entity.score) for entity in document.entities]
    assert found == [("IL-2", "protein", 0.9999), ("T cells", "cell_type", 0.9998)]


def test_the_first_releases_checkpoint_goes_on_as_its_unbroken_run_did(first_job, tmp_path):
    folder = shutil.copytree(FIRST / "unfinished", tmp_path / "run")
    fit(first_job, folder)
    assert losses(folder)[1] == pytest.approx(losses(FIRST / "model")[1], rel=1e-3)


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_a_run_goes_on_with_its_stored_settings_to_the_same_weights(train_as, tmp_path, recipe):
    stored = RELEASED / "0.4.0" / recipe
    folder = shutil.copytree(stored / "unfinished", tmp_path / "run")
    train_as(recipe, folder)
    assert losses(folder) == pytest.approx(losses(stored / "model"), rel=1e-4)
    ours, theirs = (read_arrays(path / "weights.npz") for path in (folder, stored / "model"))
    assert ours.keys() == theirs.keys()
    for name, weight in ours.items():
        np.testing.assert_allclose(weight, theirs[name], atol=1e-4)


def test_a_best_run_of_0_3_0_goes_on_though_the_recipe_has_changed(train_as, tmp_path):
    stored = RELEASED / "0.3.0" / "best"
    folder = shutil.copytree(stored / "unfinished", tmp_path / "run")
    for options, cause in (({"seed": 2}, "seed 1, not 2"), ({"variant": "glove-blstm"}, "crf")):
        with pytest.raises(BionerError, match=f"another run .*{cause}"):
            train_as("best", folder, **options)
    assert train_as("best", folder).epochs == 2
    first, second = losses(stored / "model")
    # Its word dropout is gone, so the second epoch is only alike.
    assert losses(folder) == [first, pytest.approx(second, rel=0.1)]


@pytest.mark.parametrize("run", ["0.3.0/best", "0.4.0/best", "0.4.0/paper"])
def test_a_finished_run_is_recognised_and_left_alone(train_as, tmp_path, run):
    folder = shutil.copytree(RELEASED / run / "model", tmp_path / "run")
    assert train_as(Path(run).name, folder).epochs == 2
    assert (folder / "model.json").read_bytes() == (
        RELEASED / run / "model/model.json"
    ).read_bytes()
    with pytest.raises(BionerError, match=r"another run \(recipe \w+, not text"):
        train_as(Path(run).name, folder, recipe="text")


@pytest.mark.parametrize(
    "damage",
    [
        lambda manifest: manifest["provenance"].clear(),
        lambda manifest: manifest["provenance"].pop("epochs"),
        lambda manifest: manifest["provenance"]["train"].update(rate=1),
        lambda manifest: manifest.update(calibration=[float("nan"), 0]),
    ],
)
def test_an_edited_manifest_is_named_as_damaged(train_as, tmp_path, damage):
    folder = shutil.copytree(RELEASED / "0.4.0/paper/model", tmp_path / "run")
    damage(manifest := json.loads((folder / "model.json").read_bytes()))
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(BionerError, match=r"model\.json: the file is damaged"):
        train_as("paper", folder)
