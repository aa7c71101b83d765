import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.core.documents import Sentence, Span
from bioner_tf.model.folder import load_model
from bioner_tf.text.lookup import Lookup, Spellings
from bioner_tf.training.calibration import fit_platt
from bioner_tf.training.examples import Examples
from bioner_tf.training.initial import initial_model
from bioner_tf.training.job import corpus_vectors, vectors_of
from bioner_tf.vectors.tables import WordVectors

SENTENCES = [Sentence(("Zika", "α", "IL"), (Span(0, 1, "disease"), Span(2, 3, "protein")))]
CORPUS = Examples(SENTENCES, SENTENCES)


def test_the_seed_sets_the_initial_values(tiny_job):
    first, again, other = (initial_model(tiny_job(seed=seed)).network for seed in (1, 1, 2))
    np.testing.assert_equal(first.get_weights(), again.get_weights())
    assert (first.tag_head.dense.kernel.numpy() != other.tag_head.dense.kernel.numpy()).all()


def test_a_model_keeps_the_frequent_rows_and_its_corpus_rows(tiny_job, tmp_path):
    (tmp_path / "v.txt").write_text("the 1 1\nof 2 2\nα 3 3\nalpha 4 4\nZika 5 5\n", "utf-8")
    job = tiny_job("text", frequent_words=1)
    vectors = corpus_vectors(tmp_path / "v.txt", CORPUS, job.train)
    model = initial_model(dataclasses.replace(job, examples=CORPUS, vectors=vectors))
    assert model.vocabulary.words == ("the", "alpha", "Zika")
    assert model.network.encoder.word_table.numpy().tolist() == [[0, 0], [1, 1], [4, 4], [5, 5]]


@pytest.mark.parametrize(
    ("recipe", "rows", "ids"),
    [
        ("best", "the 1\nzika 2\nil 3\n", [2, 1, 3]),
        ("best", "The 1\nzika 2\nIL 3\n", [0, 1, 3]),
        ("text", "the 1\nzika 2\nil 3\n", [0, 0, 0]),
    ],
)
def test_best_reads_uncased_vectors_in_lower_case(tiny_job, tmp_path, recipe, rows, ids):
    (tmp_path / "v.txt").write_text(rows)
    job = tiny_job(recipe, frequent_words=1)
    vectors = corpus_vectors(tmp_path / "v.txt", CORPUS, job.train)
    job = dataclasses.replace(job, examples=CORPUS, vectors=vectors)
    model = initial_model(job)
    words = Lookup(model.vocabulary).words(Spellings(tf.constant(["Zika", "The", "IL"])))
    assert words.word_ids.numpy().tolist() == ids
    assert words.char_ids[0, 0] == model.vocabulary.characters.index("Z") + 1
    assert job.coverage(model.vocabulary) == (bool(ids[0]) + bool(ids[2])) / 3


def test_the_papers_table_has_a_trained_row_for_each_word_from_its_vector_or_from_zeros(tiny_job):
    vectors = WordVectors(("Zika",), np.float32([[5, 5]]), "v.txt", "")
    job = tiny_job("paper")
    job = dataclasses.replace(job, examples=CORPUS, vectors=vectors, extra_words=["unseen"])
    model = initial_model(job)
    table = model.network.encoder.word_table
    assert table.trainable
    assert model.vocabulary.words == ("Zika", "IL", "alpha", "unseen")
    assert table.numpy().tolist() == [[0, 0], [5, 5], [0, 0], [0, 0], [0, 0]]
    assert job.coverage(model.vocabulary) == 1 / 3


def test_fine_tuning_keeps_what_is_shared_and_adds_what_is_new(tiny_job, trained_folder):
    parent = load_model(trained_folder)
    known = vectors_of(parent)
    more = WordVectors(("Zika",), np.full((1, 8), 7, np.float32), known.name, known.sha256)
    child = initial_model(
        dataclasses.replace(tiny_job(), examples=CORPUS, vectors=more, parent=parent)
    )
    assert child.vocabulary.labels == ("disease", "protein")
    assert child.vocabulary.words == (*parent.vocabulary.words, "Zika")
    assert child.vocabulary.characters.startswith(parent.vocabulary.characters)
    new, old = (
        {name: weight.numpy() for name, weight in model.network.named_weights().items()}
        for model in (child, parent)
    )
    np.testing.assert_array_equal(new["word_table"], [*old["word_table"], [7] * 8])
    np.testing.assert_array_equal(new["words.backward.kernel"], old["words.backward.kernel"])
    protein, disease = slice(5, 9), slice(1, 5)
    np.testing.assert_array_equal(new["dense.kernel"][:, protein], old["dense.kernel"][:, protein])
    np.testing.assert_array_equal(new["transitions"][0, protein], old["transitions"][0, protein])
    assert (new["dense.kernel"][:, disease] != old["dense.kernel"][:, disease]).all()


def test_calibration_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(3, 3, 20_000)
    correct = rng.random(len(log_odds)) < 1 / (1 + np.exp(-(0.5 * log_odds - 0.4)))
    found = fit_platt(1 / (1 + np.exp(-log_odds)), np.float64(correct))
    np.testing.assert_allclose(found, (0.5, -0.4), atol=0.05)
    assert fit_platt(np.array([]), np.array([])) == (1, 0)
