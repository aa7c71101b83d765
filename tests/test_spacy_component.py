import shutil

import pytest
import spacy

import bioner_tf.spacy_component  # noqa: F401 (an installed package registers by its entry point)
from bioner_tf.model.pipeline import Pipeline

TEXT = "We found NF-kappaB in resting T cells."
FOUND = [("NF-kappaB", "protein"), ("T cells", "cell_type")]


def pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("bioner", config={"model": str(model), **config})
    return nlp


def named(spans):
    return [(span.text, span.label_) for span in spans]


@pytest.fixture(scope="module")
def nlp(trained_folder):
    return pipeline(trained_folder)


def test_it_sets_ents_and_spans_and_keeps_other_entities(nlp):
    doc = nlp.make_doc(TEXT)
    doc.ents = [doc.char_span(0, 2, "PERSON"), doc.char_span(30, 31, "LETTER")]
    doc = nlp(doc)
    assert named(doc.ents) == [("We", "PERSON"), *FOUND]
    assert named(doc.spans["bioner"]) == FOUND
    assert doc.spans["bioner"].attrs["offsets"] == [[9, 18], [30, 37]]
    assert min(doc.spans["bioner"].attrs["scores"]) > 0.5


def test_entities_inside_one_token_are_all_in_the_spans(nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, [TEXT]))
    assert (len(doc.ents), len(doc.spans["bioner"])) == (1, 2)


def test_pipe_tags_many_texts_in_one_call(trained_folder, monkeypatch):
    calls, tag_text = [], Pipeline.tag_text
    monkeypatch.setattr(Pipeline, "tag_text", lambda *a: calls.append(a) or tag_text(*a))
    docs = list(pipeline(trained_folder, set_ents=False).pipe([TEXT, ""] * 10))
    assert [named(doc.spans["bioner"]) for doc in docs] == [FOUND, []] * 10
    assert len(calls) == 1 and not docs[0].ents


def test_a_saved_pipeline_holds_its_model(trained_folder, tmp_path):
    model = shutil.copytree(trained_folder, tmp_path / "model")
    pipeline(model).to_disk(tmp_path / "nlp")
    shutil.rmtree(model)
    spacy.load(tmp_path / "nlp").to_disk(tmp_path / "nlp")
    assert named(spacy.load(tmp_path / "nlp")(TEXT).ents) == FOUND
