import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from bioner_tf.core.config import FULL_MODEL, RECIPES, recipe
from bioner_tf.core.corpus import Corpus
from bioner_tf.data.formats import read_inputs
from bioner_tf.vectors.tables import WordVectors

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and the test processes must agree on every name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    """Split the CPU into two devices, for the tests of `tf.distribute`, before anything runs."""
    if tf := sys.modules.get("tensorflow"):
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], halves
        )


SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the reference corpora and samples (../shared) are absent")
    return SHARED


@pytest.fixture
def full_device():
    """A file that every write finds full."""
    if not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")
    return Path("/dev/full")


@pytest.fixture
def two_devices():
    import tensorflow as tf

    # Collective ops, the default, clash between two strategies of one process.
    return tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"], tf.distribute.ReductionToOneDevice())


@pytest.fixture(scope="session")
def corpus_file():
    """Eight small documents with the labels protein and cell_type."""
    return Path(__file__).parent / "fixtures" / "corpus.conll"


@pytest.fixture(scope="session")
def tiny_job(corpus_file):
    """Makes a job whose network is small enough to train in a moment."""
    from bioner_tf.training.examples import prepare_examples
    from bioner_tf.training.job import Job

    def make(recipe_name=RECIPES[0], variant=FULL_MODEL, **settings):
        shape, config = recipe(recipe_name, variant)
        shape = replace(shape, word_dim=8, char_dim=6, char_units=6, word_units=12, dropout=0.125)
        config = replace(
            config, **{"learning_rate": 0.05, "batch_size": 8, "min_epoch_batches": 1, **settings}
        )
        corpus = Corpus(list(read_inputs(corpus_file)))
        examples = prepare_examples([corpus], corpus, config, shape.splits_tokens)
        words = tuple(sorted({token for sentence in examples.train for token in sentence.tokens}))
        table = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32)
        vectors = WordVectors(words, table, "tiny.txt", "0" * 64)
        return Job(examples, shape, config, vectors if shape.pretrained_words else None)

    return make


@pytest.fixture(scope="session")
def trained_folder(tiny_job, tmp_path_factory):
    """A model of the default recipe that has learnt `corpus_file` by heart."""
    from bioner_tf.training.loop import fit

    folder = tmp_path_factory.mktemp("trained") / "model"
    fit(tiny_job(epochs=9), folder)
    return folder


@pytest.fixture(scope="session")
def export_folder(trained_folder, tmp_path_factory):
    """The one version of an export of `trained_folder`."""
    from bioner_tf.export.writing import export_model
    from bioner_tf.model.folder import load_model

    return export_model(load_model(trained_folder), tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="session")
def export(export_folder):
    from bioner_tf.export.loading import Export

    return Export(export_folder)


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A browser's tab. An error in a page's script fails the test."""
    errors = []
    with browser.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


@pytest.fixture
def downloaded(page):
    """Presses a button of `page`, and gives the text of the file that it saves."""

    def press(button):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        return download.value.path().read_text("utf-8-sig")

    return press
