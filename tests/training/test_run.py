import dataclasses
import json
import re

import pytest

from bioner_tf import BionerError, Document, Entity, Tagger
from bioner_tf.cli.main import main
from bioner_tf.core import config
from bioner_tf.core.corpus import Corpus
from bioner_tf.data.formats import write_documents
from bioner_tf.training.run import train

NAMES = {"gene": ["p53", "EGFR", "KRAS"], "drug": ["aspirin", "cisplatin", "imatinib"]}


@pytest.fixture(autouse=True)
def tiny_recipes(monkeypatch):
    real = config.recipe

    def tiny(name, variant):
        shape, settings = real(name, variant)
        shape = dataclasses.replace(shape, word_dim=8, word_units=8, dropout=0)
        return shape, dataclasses.replace(settings, learning_rate=0.03, min_epoch_batches=60)

    monkeypatch.setattr(config, "recipe", tiny)


def marking(label, score=None):
    """Texts that name a drug and a gene, with only one of the two annotated."""
    pattern = re.compile("|".join(NAMES[label]))
    texts = [f"{drug} blocks {gene}." for gene in NAMES["gene"] for drug in NAMES["drug"]] * 2
    found = [pattern.search(text) for text in texts]
    return [Document("1", m.string, (Entity(*m.span(), label, m[0], score),)) for m in found]


def test_corpora_that_mark_different_labels_teach_one_model_both(tmp_path, capsys):
    for label in NAMES:
        write_documents(marking(label), tmp_path / f"{label}.jsonl")
    corpora = [f"--train={tmp_path}/{label}.jsonl" for label in NAMES]
    options = [f"--output={tmp_path}/model", "--variant=blstm-crf", "--epochs=2"]
    assert main(["train", *corpora, *options]) == 0
    assert "validation F1 100.00" in capsys.readouterr().out
    (document,) = Tagger.load(tmp_path / "model").tag("aspirin blocks KRAS.")
    assert [(e.text, e.label) for e in document.entities] == [("aspirin", "drug"), ("KRAS", "gene")]
    # Were a missing annotation taken for `O`, each would be a toss of a coin.
    assert min(entity.score for entity in document.entities) > 0.9


def test_python_trains_on_documents_and_on_a_teachers_probabilities(tmp_path):
    corpora = [marking("gene"), Corpus(marking("drug", score=0.7), soft=True)]
    done = train(corpora, tmp_path, variant="blstm-crf", recipe="text", epochs=1)
    assert (done.validation_f1, done.epochs, done.vectors) == (1, 1, None)
    manifest = json.loads((tmp_path / "model.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(manifest | {"calibration": [1, 0]}))
    (document,) = Tagger.load(done).tag("aspirin blocks KRAS.")
    scores = {entity.label: entity.score for entity in document.entities}
    assert scores == {"drug": pytest.approx(0.7, abs=0.1), "gene": pytest.approx(1, abs=0.05)}


@pytest.mark.parametrize("frozen", [False, True])
def test_the_paper_recipe_trains_its_vectors_unless_they_are_frozen(tmp_path, frozen):
    (tmp_path / "v.txt").write_text("p53 1 2\n")
    options = {"recipe": "paper", "variant": "glove-blstm", "frozen_vectors": frozen, "epochs": 1}
    done = train(marking("gene"), tmp_path / "model", vectors=tmp_path / "v.txt", **options)
    table = Tagger.load(done).model.network.encoder.word_table.numpy()
    assert (table.tolist() == [[0, 0], [1, 2]]) == frozen
    assert (table[1].tolist() == [1, 2]) == frozen
    options["vectors"] = tmp_path / "v.txt"
    assert train(marking("gene"), done, **options) == done
    with pytest.raises(BionerError, match=f"another run .frozen_words {frozen}, not"):
        train(marking("gene"), done, **options | {"frozen_vectors": not frozen})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "Best"}, "choose from best, text, paper"),
        ({"variant": "crf"}, "no variant is named 'crf'"),
        ({"strategy": "gpu"}, "choose from mirrored, tpu"),
        ({"variant": "blstm", "frozen_vectors": True}, "leave out --frozen-vectors"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, message):
    with pytest.raises(BionerError, match=message):
        train(marking("gene"), tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()
