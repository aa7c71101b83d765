import random
from dataclasses import replace
from itertools import zip_longest
from unittest.mock import Mock

import pytest
import tensorflow as tf

from bioner_tf.core.config import recipe
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document, Entity, Span
from bioner_tf.data.formats import read_inputs
from bioner_tf.export.loading import Export
from bioner_tf.export.writing import export_model
from bioner_tf.model.folder import load_model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.tagger import Tagger
from bioner_tf.text.joins import MARK_CHARACTER, join_marks
from bioner_tf.text.lookup import Lookup, Spellings, Vocabulary
from bioner_tf.text.tokenizer import Tokenizer
from bioner_tf.training import loop
from bioner_tf.training.examples import prepare_examples
from bioner_tf.training.initial import initial_model

# Cut into pieces, the first two are the same sentence.
APART = ["CD28", "-mediated", "growth"]
JOINED = ["CD28-mediated", "growth"]
CORPUS = (
    "CD28 B-protein\n-mediated O\ngrowth O\n\n"
    "CD28-mediated O\ngrowth O\n\n"
    "IL-2 B-protein\nacts O\n\n"
)


def shown(tokens, marks):
    return " ".join("+" * bool(mark) + token for token, mark in zip_longest(tokens, marks))


def marked(*tokens):
    pieces = Tokenizer().tokens(tf.constant(tokens, tf.string))
    return shown(map(bytes.decode, pieces.strings.numpy()), join_marks(pieces).numpy())


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        (JOINED, "CD28 +- +mediated growth"),
        (APART, "CD28 - +mediated growth"),
        (["CD28", "-", "mediated"], "CD28 - mediated"),
        (["(p50/p65),"], "( p50 +/ +p65 ) ,"),
        (["IL‑2"], "IL +‑ +2"),
        ([MARK_CHARACTER + "a", ""], "a"),
        ([], ""),
    ],
)
def test_only_what_a_sign_joins_within_a_token_is_marked(tokens, expected):
    assert marked(*tokens) == expected


def test_a_mark_changes_a_pieces_characters_and_not_its_vector():
    vocabulary = Vocabulary(("a", "kappa"), MARK_CHARACTER + "a", (), marks_joins=True)
    tokens = Spellings(tf.constant(["a", "a", "κ", "", "a"]), tf.constant([0, 1, 1, 0, 1]) == 1)
    words, rows, _ = Lookup(vocabulary).batch(tokens, tf.constant([5]))
    assert rows.numpy().tolist() == [[0, 1, 2, 3, 1]]
    assert words.word_ids.numpy().tolist() == [1, 1, 2, 0]
    assert words.char_ids.numpy()[:2, :2].tolist() == [[2, 0], [1, 2]]
    assert words.char_lengths.numpy().tolist() == [1, 2, 6, 0]


def corpus_of(text, path):
    path.write_text(text)
    corpus = Corpus(list(read_inputs(path)))
    return prepare_examples([corpus], corpus, recipe("best")[1], splits_tokens=True)


def test_training_reads_the_pieces_that_tagging_does(tmp_path):
    chance = random.Random(1)
    rows = [
        ["".join(chance.choices("ab1-/(–", k=chance.randint(1, 5))) for _ in range(4)]
        for _ in range(30)
    ]
    text = "".join("".join(f"{token} B-x\n" for token in row) + "\n" for row in rows)
    corpus = corpus_of(text, tmp_path / "corpus.conll")
    found = [shown(sentence.tokens, sentence.marks) for sentence in corpus.train]
    assert found == [marked(*row) for row in rows]


@pytest.fixture(scope="module")
def folder(tiny_job, tmp_path_factory):
    root = tmp_path_factory.mktemp("joins")
    corpus = corpus_of(CORPUS * 16, root / "corpus.conll")
    loop.fit(
        replace(
            tiny_job("best", epochs=4, learning_rate=0.02, min_epoch_batches=60), examples=corpus
        ),
        root / "model",
    )
    return root / "model"


def test_a_model_tells_given_tokens_apart_and_still_reads_running_text(folder):
    model = load_model(folder)
    assert Pipeline(model, is_final=True).predict([APART, JOINED]) == [[Span(0, 1, "protein")], []]
    (document,) = Tagger(model).tag("IL-2 acts")
    assert [entity.text for entity in document.entities] == ["IL-2"]


def test_its_export_does_too(folder, tmp_path):
    export = Export(export_model(load_model(folder), tmp_path / "export"))
    inputs = {"tokens": [APART, [*JOINED, ""]] * 16, "lengths": [3, 2] * 16}
    assert export.call("tokens", inputs)["tags"][:2, 0].tolist() == [b"S-protein", b"O"]
    ids = dict(export.call("ids_32", inputs))
    del ids["owners"]
    assert (export.call("accelerator_32", ids)["tags"][:2, 0] > 0).tolist() == [True, False]


def test_a_model_that_is_fine_tuned_without_marks_gets_none(folder, tiny_job):
    parent = load_model(folder)
    child = initial_model(replace(tiny_job("text"), model=parent.network.config, parent=parent))
    assert parent.vocabulary.marks_joins and not child.vocabulary.marks_joins


def test_validation_has_marks_only_where_training_teaches_them(tmp_path):
    (tmp_path / "dev.conll").write_text(CORPUS)
    text = [Document("1", "IL-2 acts.", (Entity(0, 4, "protein", "IL-2"),))]
    given = list(read_inputs(tmp_path / "dev.conll"))
    for train_documents, expected in ((text, "IL - 2 acts"), (given, "IL +- +2 acts")):
        corpus = prepare_examples([Corpus(train_documents)], Corpus(given), recipe("best")[1], True)
        assert shown(corpus.validation[-1].tokens, corpus.validation[-1].marks) == expected


def test_every_other_batch_has_no_marks(tiny_job, tmp_path):
    corpus, marks = corpus_of("IL-2 B-protein\n\n" * 32, tmp_path / "corpus.conll"), []

    def step(batch):
        marks.append({any(sentence.marks) for sentence in batch})
        return 1.0

    loop._run_epoch(replace(tiny_job("best"), examples=corpus), Mock(side_effect=step), 1)
    assert marks == [{True}, {False}] * 2
