from dataclasses import replace

import pytest

from bioner_tf.documents import Document, Sentence
from bioner_tf.errors import BionerError
from bioner_tf.model_folder import load_model
from bioner_tf.pipeline import Pipeline
from experiments.distillation import label, most_alike, student_corpus

SENTENCES = [("T", "cells", "grow"), ("IL", "-", "2", "activates", "T", "cells", ".")]


def test_documents_are_chosen_by_the_corpus_words_and_not_by_their_length():
    texts = ["the trial of the drug " * 9, "the kinase binds", "the kinase trial", "..."]
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    corpus = [Sentence(("the", "kinase", "binds", "DNA"))]
    assert [document.id for document in most_alike(documents, corpus, 2)] == ["1", "2"]


def test_teachers_that_agree_label_as_one_of_them_tags(trained_folder):
    model = load_model(trained_folder)
    expected = Pipeline(model).predict(SENTENCES)
    assert all(expected)
    assert [list(s.spans) for s in label(SENTENCES[::-1], [model, model])] == expected


def test_every_teacher_counts(trained_folder):
    model, doubter = load_model(trained_folder), load_model(trained_folder)
    doubter.network.dense.bias.assign_add([1000.0] + [0.0] * (model.network.tag_count - 1))
    for teachers in ([model, doubter], [doubter, model]):
        assert not any(sentence.spans for sentence in label(SENTENCES, teachers))


def test_teachers_with_other_ids_are_refused(trained_folder):
    model = load_model(trained_folder)
    other = replace(model, vocabulary=replace(model.vocabulary, characters="x"))
    with pytest.raises(BionerError, match="vocabularies differ"):
        label(SENTENCES, [model, other])


def test_model_labels_join_training_and_never_validation(trained_folder, tiny_job):
    corpus, teacher = tiny_job().corpus, load_model(trained_folder)
    taught = student_corpus(corpus, [teacher], [Document("1", "T cells grow")])
    assert taught.validation == corpus.validation
    assert taught.train == [*corpus.train] * 3 + label(SENTENCES[:1], [teacher])
