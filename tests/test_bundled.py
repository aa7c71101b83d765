import json
import re
from html import unescape

import pytest

from bioner_tf import Tagger
from bioner_tf.cli.main import main
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import score
from bioner_tf.files.stored import BUNDLED, BUNDLED_MODELS, BUNDLED_NAMES
from experiments.datasets import jnlpba
from experiments.harness import results


def test_both_are_small_enough_to_ship():
    files = [file for name in BUNDLED_NAMES for file in BUNDLED_MODELS[name].iterdir()]
    assert sum(file.stat().st_size for file in files) <= 60_000_000


def test_it_tags_typeset_text():
    (document,) = Tagger.load().tag("NF-κB activates the IL‑2 gene in T lymphocytes.")
    assert [(entity.text, entity.label) for entity in document.entities] == [
        ("NF-κB", "protein"),
        ("IL‑2 gene", "DNA"),
        ("T lymphocytes", "cell_type"),
    ]


def test_its_vectors_are_the_default_for_training(corpus_file, tmp_path):
    command = ["train", "--train", str(corpus_file), "--output", str(tmp_path), "--epochs", "1"]
    assert main([*command, "--recipe", "paper", "--variant", "glove-blstm"]) == 0
    ours, bundled = (json.loads((d / "model.json").read_text()) for d in (tmp_path, BUNDLED))
    assert ours["provenance"]["vectors"] == bundled["provenance"]["vectors"]


def test_it_still_gives_its_recorded_score(shared, monkeypatch, tmp_path):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    gold = list(read_inputs(jnlpba.text_folder("test")))
    pairs = zip(gold, Tagger.load().tag(gold), strict=True)
    found = score((right.entities, tagged.entities) for right, tagged in pairs).overall
    recorded = results.read_result(results.COMMITTED / "bundled" / "jnlpba.json")
    assert abs(found.f1 - recorded["test"]["overall"]["f1"]) < 0.0005


@pytest.mark.parametrize("repeats", [1, 30])
def test_markup_changes_no_entity(repeats):
    marked = "<h4>Aim</h4>In CD8<sup>+</sup> T cells, NF-&kappa;B binds the <i>IL4</i> promoter.<p>"
    plain = "Aim\n\nIn CD8+ T cells, NF-κB binds the IL4 promoter.\n\n"
    ours, expected = Tagger.load().tag([marked * repeats, plain * repeats])
    texts = ["CD8<sup>+</sup> T cells", "NF-&kappa;B", "IL4</i> promoter"]
    assert [entity.text for entity in ours.entities] == texts * repeats
    assert [e.label for e in ours.entities] == [e.label for e in expected.entities]


def test_the_shared_cases_of_recent_text(shared):
    tagged = Tagger.load().tag(read_inputs(shared / "cases/inputs/recent_text.jsonl"))
    found = {document.id: document.entities for document in tagged}
    html = [(unescape(re.sub("<.*?>", "", e.text)), e.label) for e in found["html"]]
    assert html == [(entity.text, entity.label) for entity in found["html-plain"]] != []
    proteins = [entity.text for entity in found["upper"] if entity.label == "protein"]
    assert proteins == ["INTERLEUKIN-2", "NF-KAPPA B"]
