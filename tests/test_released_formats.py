"""What release 0.1.0 wrote, kept in fixtures/format-1, still opens."""

import json
import shutil
from pathlib import Path

import pytest

from bioner_tf.files.stored import MANIFEST, VOCABULARY
from bioner_tf.tagger import Tagger
from bioner_tf.training.loop import train

STORED = Path(__file__).parent / "fixtures" / "format-1"


def test_a_model_folder_tags_as_it_did():
    (document,) = Tagger.load(STORED / "model").tag("IL-2 activates T cells.")
    found = [(entity.text, entity.label, entity.score) for entity in document.entities]
    assert found == [("IL-2", "protein", 0.9999), ("T cells", "cell_type", 0.9998)]


def test_a_checkpoint_goes_on_as_its_unbroken_run_did(tiny_job, tmp_path):
    folder = shutil.copytree(STORED / "unfinished", tmp_path / "run")
    resumed = train(tiny_job(epochs=15), folder).provenance["epochs"]
    unbroken = json.loads((STORED / "model" / "model.json").read_bytes())["provenance"]["epochs"]
    assert resumed[1]["loss"] == pytest.approx(unbroken[1]["loss"], rel=1e-3)


def test_a_finished_run_is_recognised(tiny_job, tmp_path):
    folder = shutil.copytree(STORED / "model", tmp_path / "run")
    assert train(tiny_job(epochs=15), folder).provenance["release"] == "0.1.0"
    assert (folder / "model.json").read_bytes() == (STORED / "model" / "model.json").read_bytes()


def test_a_model_folder_of_version_2_opens(tmp_path):
    folder = shutil.copytree(STORED / "model", tmp_path / "model")
    manifest, names = (json.loads((folder / f).read_bytes()) for f in (MANIFEST, VOCABULARY))
    manifest |= {"format_version": 2, "config": manifest["config"] | {"word_dropout": 0.1}}
    (folder / MANIFEST).write_text(json.dumps(manifest))
    (folder / VOCABULARY).write_text(json.dumps(names | {"lower_case": False}))
    text = "IL-2 activates T cells."
    assert list(Tagger.load(folder).tag(text)) == list(Tagger.load(STORED / "model").tag(text))
