"""One small model learns relations through `bioner train`, and finds them again."""

import dataclasses
import io
import itertools
import json
import random
import re

import numpy as np
import pytest

from bioner_tf import BionerError, Document, Entity, Relation, Tagger
from bioner_tf.cli import options
from bioner_tf.cli.main import main
from bioner_tf.core import config
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Abbreviation
from bioner_tf.data.concept_scoring import score_relations
from bioner_tf.data.formats import read_inputs, write_documents
from bioner_tf.files.stored import RELATIONS
from bioner_tf.model.folder import load_model
from bioner_tf.model.relations.part import RelationPart, readouts_of
from bioner_tf.training.later_stages import LaterStages
from bioner_tf.training.relations import fitting

DRUGS = ["aspirin", "cisplatin", "imatinib", "lithium"]
DISEASES = ["asthma", "gout", "migraine", "sepsis"]
KINDS = {"caused": "harms", "prevented": "helps", "was measured in": None}


def marked(text, relations=()):
    found = re.finditer("|".join(DRUGS + DISEASES), text)
    entities = (Entity(*m.span(), "Chemical" if m[0] in DRUGS else "Disease", m[0]) for m in found)
    return Document("1", text, tuple(entities), relations=tuple(relations))


def corpus(size, seed):
    """Each document has three sentences, whose verbs alone tell the relations."""
    chance = random.Random(seed)
    for _ in range(size):
        rows = [chance.sample(each, 3) for each in (DRUGS, list(KINDS), DISEASES)]
        facts = list(zip(*rows, strict=True))
        text = " ".join(f"Here {' '.join(fact)}." for fact in facts)
        yield marked(text, (Relation(a, b, KINDS[verb]) for a, verb, b in facts if KINDS[verb]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    shape, settings = config.recipe("text", "blstm")
    tiny = (
        dataclasses.replace(shape, word_dim=8, word_units=8, dropout=0),
        dataclasses.replace(settings, learning_rate=0.05, min_epoch_batches=40),
    )
    home = tmp_path_factory.mktemp("relations")
    write_documents(corpus(25, seed=0), home / "train.jsonl")
    command = ["train", f"--train={home}/train.jsonl", f"--output={home}/model", "--epochs=1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(config, "recipe", lambda *_: tiny)
        patch.setattr(fitting, "_LEAST_BATCHES", 5)
        assert main([*command, "--recipe=text", "--variant=blstm"]) == 0
    return home / "model"


@pytest.fixture(scope="module")
def tagger(folder):
    return Tagger.load(folder)


def facts(document):
    return [
        (each.first, each.label, each.second, document.text[slice(*each.evidence)])
        for each in document.relations
    ]


def test_a_trained_model_finds_new_texts_relations_whatever_their_batch(tagger):
    gold = list(corpus(20, seed=1))
    found = list(tagger.tag(document.text for document in gold))
    assert tagger.stages == ("relate",)
    assert score_relations(zip(gold, found, strict=True)).typed.f1 == 1
    (alone,) = tagger.tag(gold[7].text)
    assert facts(alone) == facts(found[7])
    scores = [each.score for each in found[7].relations]
    assert [each.score for each in alone.relations] == pytest.approx(scores, abs=2e-4)
    assert all(0.5 < score <= 1 for score in scores)


def test_a_denial_is_no_evidence_and_earlier_relations_are_replaced(tagger):
    denial = "Here aspirin never caused gout. Here lithium prevented sepsis."
    texts = [
        marked(denial, [Relation("a", "b", "harms", 0.9)]),
        f"{denial} Here aspirin caused gout.",
    ]
    denied, stated, empty = tagger.tag([*texts, ""])
    assert facts(denied) == [("lithium", "helps", "sepsis", "Here lithium prevented sepsis.")]
    assert facts(stated)[1] == ("aspirin", "harms", "gout", "Here aspirin caused gout.")
    assert empty.relations == ()


def test_a_long_text_relates_a_pair_once_under_its_long_and_short_form(tagger):
    opening = "Here aspirin (lithium) is. Here aspirin caused gout. "
    document = marked(f"{opening}{'Here is more. ' * 300}Here lithium caused gout.")
    defined = dataclasses.replace(document, abbreviations=(Abbreviation((14, 21), (5, 12)),))
    apart, as_one = (
        [f[0] for f in facts(d) if f[2] == "gout"] for d in tagger.tag([document, defined])
    )
    assert apart == ["aspirin", "lithium"]
    assert as_one in (["aspirin"], ["lithium"])


def test_the_command_keeps_a_files_mentions_and_identifiers(folder, tmp_path, capsys):
    (source := tmp_path / "own.pubtator").write_text(
        "7|t|Here lithium prevented gout.\n7|a|Here aspirin caused asthma.\n"
        "7\t0\t4\tHere\tPlace\n"
        "7\t5\t12\tlithium\tChemicalEntity\tD008094\n"
        "7\t23\t27\tgout\tDiseaseOrPhenotypicFeature\tD006073\n"
        "7\tBind\tD008094\tD006073\n"
    )
    output = tmp_path / "related.pubtator"
    assert main(["relate", f"--model={folder}", str(source), f"--output={output}"]) == 0
    (before,), (after,) = read_inputs(source), read_inputs(output)
    assert after.entities == before.entities
    assert [(each.first, each.label, each.second) for each in after.relations] == [
        ("mesh:D008094", "Bind", "mesh:D006073"),  # This format keeps a person's annotation.
        ("mesh:D008094", "helps", "mesh:D006073"),
    ]
    assert "'Place' took no part; this model relates Chemical, Disease" in capsys.readouterr().err


def test_evaluate_maps_the_models_labels_of_relations(tagger, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(options, "load_tagger", lambda _: tagger)
    gold = marked("Here aspirin caused gout.", [Relation("aspirin", "gout", "causes")])
    write_documents([gold], path := tmp_path / "gold.jsonl")
    assert main(["evaluate", str(path), "--json", "--map=harms=causes"]) == 0
    output = capsys.readouterr()
    assert (json.loads(output.out)["relations"]["typed"]["f1"], output.err) == (1, "")


def test_the_command_refuses_a_model_without_a_head(trained_folder, corpus_file, capsys):
    assert main(["relate", f"--model={trained_folder}", str(corpus_file)]) == 1
    assert "has not learnt relations" in capsys.readouterr().err


def test_a_damaged_newer_or_foreign_part_is_refused(tagger, trained_folder):
    content = tagger.model.parts[RELATIONS]
    with pytest.raises(BionerError, match=RELATIONS):
        RelationPart.of(content[:-40])
    arrays = dict(np.load(io.BytesIO(content)))
    record = json.loads(arrays["record"].item()) | {"format_version": 99}
    np.savez(newer := io.BytesIO(), **arrays | {"record": json.dumps(record)})
    with pytest.raises(BionerError, match="99"):
        RelationPart.of(newer.getvalue())
    with pytest.raises(BionerError, match="another model"):
        readouts_of(dataclasses.replace(load_model(trained_folder), parts={RELATIONS: content}))


def test_too_few_relations_are_named_before_any_epoch(caplog):
    few = [Corpus(list(corpus(3, seed=0)))]
    assert not LaterStages.plan(None, few, None).corpora
    assert "the corpora have 6; the model will find none" in caplog.text
    with pytest.raises(BionerError, match="leave relate out of --stages"):
        LaterStages.plan(("relate",), few, None)


def relation_counts(*corpora):
    plan = LaterStages.plan(None, list(map(Corpus, corpora)), None)
    parts = [*(each.documents for each in plan.corpora), plan.held_out]
    return [sum(len(document.relations) for document in part) for part in parts]


def test_the_held_out_documents_have_relations_however_few_do():
    related, plain = list(corpus(10, seed=0)), [marked("Here gout.")] * 90
    for at in range(0, 91, 10):
        assert relation_counts([*plain[:at], *related, *plain[at:]]) == [18, 2]


def test_a_corpus_of_one_document_needs_another_to_validate_on(caplog):
    pairs = itertools.product(DRUGS, DISEASES, ["harms", "helps"])
    lone = [marked(" ".join(DRUGS + DISEASES), itertools.starmap(Relation, pairs))]
    assert relation_counts(lone, list(corpus(10, seed=0))) == [32, 18, 2]
    assert relation_counts(lone) == [0]
    assert "takes two documents of a corpus that have some, or --dev" in caplog.text


def test_predictions_beside_a_persons_relations_are_not_learnt(caplog):
    guess = Relation("aspirin", "gout", "harms", 0.6)
    both = [dataclasses.replace(d, relations=(*d.relations, guess)) for d in corpus(10, seed=0)]
    assert relation_counts(both) == [18, 2]
    assert "10 training relations are predictions beside a person's" in caplog.text
    assert relation_counts([marked("aspirin, gout", [guess])] * 20) == [18, 2]


@pytest.mark.parametrize(("names", "stages"), [(None, ("link",)), ((), ())])
def test_fine_tuning_keeps_the_parents_stages_but_not_its_head(tagger, names, stages):
    bare = dataclasses.replace(tagger.model, stages=(), parts={})
    parts = {**tagger.model.parts, "names.json.gz": b"names"}
    parent = dataclasses.replace(bare, stages=("link", "relate"), parts=parts)
    model = LaterStages.plan(names, [Corpus([marked("gout")])], None).added_to(bare, parent, 1)
    assert (model.stages, model.parts) == (stages, {"names.json.gz": b"names"})


def test_the_bundled_head_reads_a_new_abstract():
    text = (
        "Cisplatin-induced nephrotoxicity in rats. Cisplatin caused severe nephrotoxicity. "
        "Curcumin prevented the nephrotoxicity. Aspirin had no effect on nephrotoxicity."
    )
    (document,) = Tagger.load("pubmed", skip="link").tag(text)
    assert {fact[:3] for fact in facts(document) if "nephrotoxicity" in fact} == {
        ("cisplatin", "Positive_Correlation", "nephrotoxicity"),
        ("curcumin", "Negative_Correlation", "nephrotoxicity"),
    }
