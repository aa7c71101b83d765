from collections import Counter

import pytest

from bioner_tf.core.config import TrainConfig, recipe
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document, Entity, Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.training.examples import prepare_examples
from bioner_tf.training.initial import find_joiners
from experiments.datasets import jnlpba

BY_DOCUMENTS = recipe("text")[1]


def prepare_corpus(train, validation, config, **options):
    held_out = None if validation is None else Corpus(validation)
    return prepare_examples([Corpus(train)], held_out, config, **options)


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


def test_each_of_several_corpora_is_split_and_marks_only_its_own_labels():
    genes = [document(number) for number in range(10)]
    drug = Document("d", "Take aspirin. Rest.", (Entity(5, 12, "drug", "aspirin"),))
    both = Document("b", "aspirin p53", (Entity(0, 7, "drug", ""), Entity(8, 11, "gene", "")))
    corpora = [Corpus(genes), Corpus([drug] * 10), Corpus([both] * 10)]
    examples = prepare_examples(corpora, None, BY_DOCUMENTS)
    for part in (examples.train, examples.validation):
        assert {s.tokens[0][:4]: s.labels for s in part} == {
            "Gene": {"gene"},
            "Take": {"drug"},
            "Rest": {"drug"},
            "aspi": None,
        }


def test_stated_labels_leave_the_other_annotations_out():
    both = Document("b", "aspirin p53", (Entity(0, 7, "drug", ""), Entity(8, 11, "gene", "")))
    corpora = [Corpus([both], labels=["drug"]), Corpus([document(1)])]
    first = prepare_examples(corpora, Corpus([both]), BY_DOCUMENTS).train[0]
    assert (first.spans, first.labels) == ((Span(0, 1, "drug"),), {"drug"})
    with pytest.raises(BionerError, match=r"none of its stated labels.*'drug', 'gene'"):
        prepare_examples([Corpus([both], labels=["Drug"])], None, BY_DOCUMENTS)


def test_a_teachers_overlapping_guesses_all_stay_and_never_validate():
    guesses = (Entity(0, 3, "gene", "", 0.25), Entity(0, 8, "gene", "", 0.5))
    teacher = Corpus([Document("t", "p53 gene", guesses)] * 10, soft=True)
    examples = prepare_examples([teacher, Corpus([document(1)] * 10)], None, BY_DOCUMENTS)
    first = examples.train[0]
    found = dict(zip(first.spans, first.probabilities, strict=True))
    assert found == {Span(0, 1, "gene"): 0.25, Span(0, 2, "gene"): 0.5}
    assert {sentence.probabilities for sentence in examples.validation} == {None}
    with pytest.raises(BionerError, match="give --dev"):
        prepare_examples([teacher], None, BY_DOCUMENTS)


def test_an_annotation_that_misses_its_text_counts_against_recall(tmp_path):
    (tmp_path / "a.pubtator").write_text("1|t|p53 acts\n1\t0\t3\tp53\tgene\n1\t4\t7\tp63\tgene\n")
    examples = prepare_corpus([document(1)], read_inputs(tmp_path / "a.pubtator"), BY_DOCUMENTS)
    assert [entity.text for entity in examples.unreachable] == ["p63"]


def test_a_label_that_only_validation_has_is_ruled_out_in_training():
    """Left open in every sentence, it would be predicted at random."""
    both = Document("b", "aspirin p53", (Entity(0, 7, "drug", ""), Entity(8, 11, "gene", "")))
    cell = Document("c", "HeLa", (Entity(0, 4, "cell", ""),))
    corpora = [Corpus([document(1, sentences=1)]), Corpus([cell])]
    examples = prepare_examples(corpora, Corpus([both]), BY_DOCUMENTS)
    assert [s.labels for s in examples.train] == [{"gene", "drug"}, {"cell", "drug"}]


def test_a_corpus_without_entities_must_state_its_labels():
    genes, plain = Corpus([document(1)]), [Document("p", "Nothing here.")]
    with pytest.raises(BionerError, match="has no entity, so it would count for nothing"):
        prepare_examples([genes, Corpus(plain)], genes, BY_DOCUMENTS)
    last = prepare_examples([genes, Corpus(plain, ["gene"])], genes, BY_DOCUMENTS).train[-1]
    assert last == Sentence(("Nothing", "here", "."))


def test_a_misspelt_label_and_a_score_that_is_no_probability_are_refused():
    genes = Corpus([document(1)])
    with pytest.raises(BionerError, match=r"stated labels \['Drugs'\]"):
        prepare_examples([Corpus([document(1)], ["gene", "Drugs"])], genes, BY_DOCUMENTS)
    teacher = Corpus([Document("t", "p53", (Entity(0, 3, "gene", "p53", 87),))], soft=True)
    with pytest.raises(BionerError, match="document t has the score 87"):
        prepare_examples([teacher], genes, BY_DOCUMENTS)


@pytest.mark.parametrize(
    ("gap", "sentences"),
    [("\n", 1), ("\r\n", 1), ("\u2028", 1), ("\f", 1), ("\n\f", 2), ("\n\u200b\n", 2)],
)
def test_without_layout_only_two_line_breaks_end_a_heading(gap, sentences):
    corpus = [Document("1", f"p53{gap}Results", (Entity(0, 3, "gene", "p53"),))]
    assert len(prepare_corpus(corpus, corpus, TrainConfig(reads_layout=False)).train) == sentences


def test_training_reads_markup_as_tagging_does():
    text = "<h4>Aim</h4>A <i>NF-&kappa;B</i> gene"
    entities = (Entity(14, 32, "gene", text[14:32]),)
    marked = [Document("1", text, entities)]
    assert prepare_corpus(marked, marked, BY_DOCUMENTS).train == [
        Sentence(("Aim",)),
        Sentence(("A", "NF", "-", "κB", "gene"), (Span(1, 4, "gene"),)),
    ]
