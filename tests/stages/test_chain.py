"""One small model with all four later stages, through every interface."""

import contextlib
import dataclasses
import json
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import spacy

import bioner_tf.spacy_component  # noqa: F401 (an installed package registers by its entry point)
from bioner_tf import BionerError, Relation, Tagger
from bioner_tf.cli.main import main
from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.stage_names import STAGES
from bioner_tf.data.formats import read_inputs, to_json, write_documents
from bioner_tf.export import accelerator
from bioner_tf.export.loading import Export
from bioner_tf.export.writing import export_model
from bioner_tf.files.stored import BUNDLED_MODELS
from bioner_tf.model.folder import load_model, save_model
from bioner_tf.model.relations.part import Calibration, RelationPart
from bioner_tf.serving import answers
from bioner_tf.serving.app import create_app
from bioner_tf.serving.listener import listen, make_server, url_of
from bioner_tf.serving.models import Offer
from bioner_tf.stages.plan import Plan
from bioner_tf.training.relations.fitting import RelationCorpus, fit_head

TEXTS = ["IL-2 is made by T cells. We found a long chain (LC).", "", "NF-kappaB binds CD4."]
TABLE = "id,name,synonyms\nmy:1,interleukin 2,IL-2\nmy:2,CD4 antigen,CD4\n"


def build_lexicon(folder, table=TABLE):
    (source := folder.with_suffix(".csv")).write_text(table)
    assert main(["lexicon", f"--output={folder}", f"protein={source}"]) == 0
    return folder


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    return build_lexicon(tmp_path_factory.mktemp("names") / "lexicon")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Where a lexicon is found by itself. It starts empty, whatever the user's holds."""
    monkeypatch.setattr("bioner_tf.lexicon.folder.cache_folder", lambda: tmp_path)
    return tmp_path / "lexicon"


@pytest.fixture(scope="module")
def folder(trained_folder, corpus_file, tmp_path_factory):
    """Its head has hardly learnt, so with a threshold of 0 it relates all neighbours."""
    model = dataclasses.replace(load_model(trained_folder), stages=STAGES)
    documents = []
    for document in read_inputs(corpus_file):
        keys = [concept_keys(entity)[0] for entity in document.entities]
        relations = tuple(map(Relation, keys, keys[1:], ["Bind"] * len(keys), strict=False))
        documents.append(dataclasses.replace(document, relations=relations))
    part = fit_head(model, [RelationCorpus(documents, passes=1)], seed=1)
    model = dataclasses.replace(part, predicted=Calibration(threshold=0)).added_to(model)
    save_model(model, folder := tmp_path_factory.mktemp("whole"))
    return folder


@pytest.fixture(scope="module")
def tagger(folder, lexicon):
    return Tagger.load(folder, lexicon=lexicon)


def like(documents):
    """As JSON, with scores that may differ a little, since sums run in another order."""
    records = list(map(to_json, documents))
    for each in (each for r in records for each in (*r["entities"], *r.get("relations", ()))):
        each["score"] = pytest.approx(each["score"], abs=2e-3)
    return records


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "texts.jsonl").write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
    )
    return path


def test_each_stage_adds_its_part(tagger):
    first, empty, last = tagger.tag(TEXTS)
    assert tagger.stages == STAGES
    assert [TEXTS[0][slice(*each.long)] for each in first.abbreviations] == ["long chain"]
    assert (first.entities[0].ids, first.entities[0].name) == (("my:1",), "interleukin 2")
    assert [{each.first, each.second} for each in last.relations] == [{"nf-kappab", "my:2"}]
    assert not (empty.entities or empty.relations)
    row = tagger.tag_frame(TEXTS, labels="PROTEIN").iloc[0]
    assert (row["text"], row["ids"], row["name"]) == ("IL-2", "my:1", "interleukin 2")
    assert list(tagger.tag_frame([]).columns) == list(row.index)


def test_a_filter_only_leaves_things_out(tagger):
    whole, kept = (next(tagger.tag(TEXTS[0], labels=labels)) for labels in (None, ["Cell_Type"]))
    assert kept.entities == tuple(e for e in whole.entities if e.label == "cell_type") != ()
    assert kept.abbreviations == whole.abbreviations
    assert whole.relations and not kept.relations


def test_without_link_a_relations_ends_are_texts(folder, caplog):
    (document,) = Tagger.load(folder, skip="Link, abbreviations").tag(TEXTS[2])
    assert [{each.first, each.second} for each in document.relations] == [{"nf-kappab", "cd4"}]
    assert not caplog.text


def test_a_skipped_stage_is_not_opened(folder, cache, monkeypatch):
    cache.mkdir()
    (cache / "lexicon.bin").write_text("damaged")
    monkeypatch.delattr(RelationPart, "of")
    assert Tagger.load(folder, skip=["link", "relate"]).stages == ("abbreviations", "consistency")
    with pytest.raises(BionerError, match=r"lexicon\.bin: the file is damaged"):
        Tagger.load(folder, skip="relate")


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"skip": "linking"}, "no stage is named 'linking'; choose from abbreviations, "),
        ({"skip": "link", "lexicon": "."}, "do not skip it"),
        ({"lexicon": "nowhere"}, "nowhere: no finished lexicon"),
    ],
)
def test_wrong_options_are_named(trained_folder, options, fault):
    with pytest.raises(BionerError, match=fault):
        Tagger.load(trained_folder, **options)


def test_a_named_lexicon_makes_any_model_link_or_says_why_not(trained_folder, lexicon, caplog):
    assert Tagger.load(trained_folder, lexicon=lexicon).stages == ("link",)
    assert not caplog.text
    Plan.of((), lexicon=lexicon).open_link(None, ["RNA"])
    assert "no names for the model's labels (RNA)" in caplog.text


def test_a_pickle_keeps_the_stages_and_the_very_lexicon(folder, cache, tmp_path):
    named = build_lexicon(tmp_path / "named")
    tagger = Tagger.load(folder, skip="relate", lexicon=named)
    pickled = pickle.dumps(tagger)
    named.rename(tmp_path / "gone")
    build_lexicon(cache, TABLE.replace("my:", "other:"))
    with pytest.raises(BionerError, match="does not find the lexicon that the job started with"):
        pickle.loads(pickled).tag(TEXTS)
    build_lexicon(cache)  # As on another machine, which has it only in its cache.
    assert list(map(to_json, pickle.loads(pickled).tag(TEXTS))) == like(tagger.tag(TEXTS))


def test_the_command_gives_the_same(tagger, folder, lexicon, source, capsys):
    options = [f"--model={folder}", f"--lexicon={lexicon}", "--skip=relate", "--labels=protein"]
    assert main(["tag", *options, str(source)]) == 0
    out, err = capsys.readouterr()
    expected = (dataclasses.replace(d, relations=()) for d in tagger.tag(TEXTS, labels="protein"))
    assert (list(map(json.loads, out.splitlines())), err) == (like(expected), "")


def test_a_table_says_only_that_it_has_no_relations(tagger, source, capsys, monkeypatch):
    monkeypatch.setattr("bioner_tf.cli.options.load_tagger", lambda _: tagger)
    assert main(["tag", str(source), "--to=csv"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "this table has no relations" in line and "--skip relate" in line


def test_evaluate_scores_each_stage_that_runs(tagger, folder, lexicon, tmp_path, capsys):
    def unscored(items):
        return tuple(dataclasses.replace(each, score=None) for each in items)

    gold = (
        dataclasses.replace(d, entities=unscored(d.entities), relations=unscored(d.relations))
        for d in tagger.tag(TEXTS)
    )
    write_documents(gold, tmp_path / "gold.jsonl")
    options = [f"--model={folder}", f"--lexicon={lexicon}", "--skip=abbreviations", "--json"]
    assert main(["evaluate", *options, f"{tmp_path}/gold.jsonl"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["identifiers"]["overall"]["f1"] == scores["relations"]["pairs"]["f1"] == 1
    assert "abbreviations" not in scores


def test_a_bulk_job_gives_the_same(tagger, folder, cache, source, tmp_path):
    build_lexicon(cache)
    command = ["bulk", f"--model={folder}", f"--output={tmp_path}/out", "--labels=protein"]
    assert main([*command, str(source), "--runner=FnApiRunner"]) == 0
    (output,) = (tmp_path / "out").glob("*.jsonl")
    found = list(map(json.loads, output.read_bytes().splitlines()))
    assert found == like(tagger.tag(TEXTS, labels="protein"))


def test_a_saved_spacy_pipeline_gives_the_same(tagger, folder, lexicon, tmp_path):
    nlp = spacy.blank("en")
    model = shutil.copytree(folder, tmp_path / "model")
    nlp.add_pipe("bioner", config={"model": str(model), "lexicon": str(lexicon)})
    nlp.to_disk(tmp_path / "nlp")
    shutil.rmtree(model)
    doc = spacy.load(tmp_path / "nlp")(TEXTS[0])
    doc = spacy.tokens.Doc(doc.vocab).from_bytes(doc.to_bytes())
    (expected,), attrs = like(tagger.tag(TEXTS[0])), doc.spans["bioner"].attrs
    assert (doc.ents[0].kb_id_, attrs["names"][0]) == ("my:1", "interleukin 2")
    assert all(attrs[key] == expected[key] for key in ("abbreviations", "relations"))


@contextlib.contextmanager
def serving(export, offers):
    with listen("127.0.0.1", 0) as listener:
        server = make_server(create_app(export, offers), listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


def post(url, **body):
    return requests.post(f"{url}/tag", json={"texts": TEXTS, **body}, timeout=60)


def test_an_export_is_served_with_its_whole_chain(tagger, folder, lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr(accelerator, "CHARACTERS", {})  # Tracing those signatures takes long.
    export = Export(export_model(load_model(folder), tmp_path / "export"))
    shutil.rmtree(tmp_path / "export")
    offer = Offer.of_export("whole", export, Plan.of(export.stages, lexicon=lexicon))
    with serving(export, [offer]) as url, ThreadPoolExecutor(6) as pool:
        requested = [TEXTS[n:] for n in range(3)] * 2
        for texts, answer in zip(
            requested, pool.map(lambda texts: post(url, texts=texts), requested), strict=True
        ):
            assert answer.json() == like(tagger.tag(texts))
        kept = post(url, labels=["protein"]).json()
    assert kept == like(tagger.tag(TEXTS, labels="protein"))
    for document in kept:
        answers.TaggedDocument.model_validate(document)


def test_a_second_model_opens_when_it_is_first_asked_for(
    export, tagger, folder, cache, monkeypatch, caplog
):
    monkeypatch.setitem(BUNDLED_MODELS, "pubmed", folder)
    offers = [Offer.of_export("jnlpba", export, Plan()), Offer.of_bundled("pubmed", (), None)]
    cache.mkdir()
    (cache / "lexicon.bin").write_text("damaged")
    with serving(export, offers) as url:
        assert requests.get(f"{url}/models", timeout=60).json() == [
            {"name": "jnlpba", "labels": list(export.labels), "stages": []},
            {"name": "pubmed", "labels": list(export.labels), "stages": list(STAGES)},
        ]
        assert post(url).json()[0].keys() == {"id", "text", "entities"}
        assert "choose from jnlpba, pubmed" in post(url, model="other").json()["error"]
        assert not caplog.text
        assert post(url, model="pubmed").status_code == 500
        assert "lexicon.bin: the file is damaged" in caplog.text
        build_lexicon(cache)
        assert post(url, model="pubmed").json() == like(tagger.tag(TEXTS))
