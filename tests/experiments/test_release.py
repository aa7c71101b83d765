import numpy as np
import pytest

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs, write_documents
from bioner_tf.files.stored import MODEL_FILES
from bioner_tf.vectors.tables import WordVectors, read_vectors
from experiments.datasets import jnlpba
from experiments.harness import results, training
from experiments.release import bundle, subword_vectors
from experiments.release.best import train_best
from experiments.release.join_vectors import join
from experiments.release.score_bundled import respell
from experiments.release.scores import reliability


def test_best_trains_with_its_changes_and_scores_each_set(tmp_path, corpus_file, monkeypatch):
    write_documents(read_inputs(corpus_file), tmp_path / "text.jsonl")
    monkeypatch.setattr(jnlpba, "train_file", lambda: corpus_file)
    monkeypatch.setattr(jnlpba, "test_file", lambda: corpus_file)
    monkeypatch.setattr(jnlpba, "text_folder", lambda _: tmp_path / "text.jsonl")
    (tmp_path / "vectors.txt").write_text("cells 0.1 0.2\nin 0.3 0.4\n")
    changes = ["seed=3", "epochs=1", "min_epoch_batches=1", "word_units=4", "char_units=2"]
    train_best(str(tmp_path / "vectors.txt"), "small", changes, str(tmp_path), test=True)

    result = results.read_result(tmp_path / "small-3.json")
    assert (result["config"]["model"]["word_units"], len(result["epochs"])) == (4, 1)
    gold = [result[name]["overall"]["gold"] for name in ("validation_text", "test", "test_text")]
    assert gold == [8, 64, 64]
    table = training.word_table(training.load(tmp_path / "small-3")).table
    np.testing.assert_array_equal(table, np.float16([[0.1, 0.2], [0.3, 0.4]]))


@pytest.mark.parametrize(("change", "message"), [("x=1", "no setting"), ("seed=one", "as JSON")])
def test_best_refuses_a_mistyped_change(tmp_path, change, message):
    with pytest.raises(BionerError, match=message):
        train_best(None, "best", [change], str(tmp_path), test=False)


def test_bundle_copies_the_model_alone_and_only_if_it_fits(tmp_path, monkeypatch):
    model, package = tmp_path / "model", tmp_path / "package"
    model.mkdir()
    files = dict.fromkeys((*MODEL_FILES, "names.json.gz"), '{"parts": {"names.json.gz": ""}}')
    for name, content in (files | {"checkpoint.npz": ""}).items():
        (model / name).write_text(content)
    package.mkdir()
    (package / "relations.npz").write_text("of the earlier weights")
    other = tmp_path / "other"
    monkeypatch.setattr(bundle, "BUNDLED_MODELS", {"pubmed": package, "jnlpba": other})
    monkeypatch.setattr(bundle, "MAX_BYTES", 200)
    bundle.bundle(str(model), "pubmed")
    assert {p.name: p.read_text() for p in package.iterdir()} == files

    with pytest.raises(BionerError, match="too large to ship"):
        bundle.bundle(str(model))
    assert not other.exists()


def test_subword_vectors_repeat_and_leave_out_words_seen_once(tmp_path, monkeypatch):
    monkeypatch.setitem(subword_vectors._SETTINGS, "bucket", 1000)
    lines = ["nf - κb binds binds\n"] * 50 + ["once binds\n"]
    paths = [tmp_path / "new" / name for name in ("a.txt", "b.txt")]
    for path in paths:
        subword_vectors.train_vectors(lines, 2, path)
    vectors = read_vectors(paths[0], (), first=100)
    assert (vectors.words[0], set(vectors.words)) == ("binds", {"nf", "-", "κb", "binds"})
    assert vectors.table.shape == (4, 100) and vectors.table.any(axis=1).all()
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_the_general_half_is_the_leading_components_in_the_right_rows():
    first = np.array([[1], [2], [3], [4], [5]], np.float32)
    general = np.array([[9, 1], [9, -1], [-9, 1], [-9, -1]], np.float32)
    table = join(
        WordVectors(tuple("abcde"), first, "", ""), WordVectors(tuple("eacb"), general, "", "")
    )
    np.testing.assert_array_equal(table[:, :1], first)
    expected = np.array([1, -1, -1, 0, 1]) * first.std()
    np.testing.assert_allclose(table[:, 1] * np.sign(table[0, 1]), expected, atol=1e-5)


def test_respelling_moves_the_entities():
    text = "TNF-alpha and NF-kappa B"
    entities = (Entity(0, 9, "protein", text[:9]), Entity(14, 24, "protein", text[14:]))
    respelled = respell(Document("1", text, entities))
    assert [entity.text for entity in respelled.entities] == ["TNF-α", "NF-κ B"]


def test_the_calibration_error_weighs_bins_by_their_entities():
    found = reliability(np.array([0.25, 0.9, 1.0, 0.95]), np.array([0.0, 1, 1, 0]))
    assert found["error"] == pytest.approx((0.25 + 3 * (0.95 - 2 / 3)) / 4)
