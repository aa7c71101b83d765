from collections import Counter

import pytest

from bioner_tf.core.config import TrainConfig, recipe
from bioner_tf.core.documents import Document, Entity, Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.training.corpus import find_joiners, prepare_corpus
from experiments.datasets import jnlpba

BY_DOCUMENTS = recipe("text")[1]


def document(number, sentences=3):
    text = f"Gene{number} works. " * sentences
    step, name = len(text) // sentences, f"Gene{number}"
    entities = tuple(Entity(i, i + len(name), "gene", name) for i in range(0, len(text), step))
    return Document(str(number), text, entities)


def numbers(sentences):
    return [int(sentence.tokens[0][4:]) for sentence in sentences]


def test_the_papers_split_of_jnlpba(shared, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    corpus = prepare_corpus(read_inputs(jnlpba.train_file()), None, TrainConfig())
    assert (len(corpus.train), len(corpus.validation)) == (14_837, 3_709)
    assert sum(len(s.spans) for s in (*corpus.train, *corpus.validation)) == 51_301


def test_the_split_is_by_sentences_or_by_documents_whatever_the_seed():
    documents = [document(number) for number in range(20)]
    paper = prepare_corpus(documents, None, TrainConfig())
    assert len(paper.validation) == 12
    assert set(numbers(paper.train)) & set(numbers(paper.validation))
    assert prepare_corpus(documents, None, TrainConfig(seed=9)) == paper
    text = prepare_corpus(documents, None, BY_DOCUMENTS)
    assert len(text.validation) == 6
    assert not set(numbers(text.train)) & set(numbers(text.validation))


def test_unmarked_sentences_are_held_out_in_blocks():
    corpus = prepare_corpus([document(number, 1) for number in range(500)], None, BY_DOCUMENTS)
    held = sorted(numbers(corpus.validation))
    assert len(held) == 50
    assert held == [start + i for start in held[::10] for i in range(10)]


def test_given_tokens_are_cut_as_text_is_and_given_sentences_stay():
    entity = Entity(0, 4, "protein", "IL-2")
    given = Document(
        "1", "IL-2 at 0 . 5", (entity,), (((0, 4), (5, 7), (8, 9), (10, 11), (12, 13)),)
    )
    corpus = prepare_corpus([given], [given], BY_DOCUMENTS, splits_tokens=True)
    assert corpus.train == [
        Sentence(("IL", "-", "2", "at", "0", ".", "5"), (Span(0, 3, "protein"),))
    ]


def test_entities_that_tags_cannot_hold_are_reported_and_kept_for_recall(caplog):
    inner = Entity(0, 4, "protein", "IL-2")
    nested = Document("1", "IL-2 gene", (inner, Entity(0, 9, "DNA", "IL-2 gene")))
    assert prepare_corpus([document(1)], [nested], BY_DOCUMENTS).unreachable == [inner]
    assert "1 of 2 validation entities" in caplog.text
    assert prepare_corpus([nested] * 5, None, TrainConfig()).unreachable == [inner]


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([], "training corpus is empty"),
        ([Document("1", " ")], "training corpus is empty"),
        ([document(1, 1)], "one sentence cannot be split"),
        ([Document("1", "No names. None here.")], "hold no entity"),
        (
            [Document("x", "a" * 2001, (), (tuple((i, i + 1) for i in range(2001)),))],
            "x has a sentence",
        ),
    ],
)
def test_a_useless_corpus_is_refused(documents, message):
    with pytest.raises(BionerError, match=message):
        prepare_corpus(documents, None, BY_DOCUMENTS)


def test_joiners_are_what_the_corpus_keeps_inside_words():
    assert find_joiners(Counter({"IL-2": 5, "-": 1, "0.5": 2, ".": 9, "CD4+": 3, "a/b": 1})) == "-/"


def test_a_label_that_only_validation_has_is_reported(caplog):
    prepare_corpus([document(1)], [document(2)], BY_DOCUMENTS)
    assert not caplog.text
    prepare_corpus([document(1)], [Document("2", "a", (Entity(0, 1, "Odd", "a"),))], BY_DOCUMENTS)
    assert "only validation has the labels Odd" in caplog.text
