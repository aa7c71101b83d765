"""The bundled model's scores on JNLPBA's test abstracts: F1, Greek spellings and calibration."""

import bisect
import dataclasses
import re
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import read_inputs
from bioner_tf.files.output import atomic_path
from experiments.datasets import jnlpba
from experiments.harness import results
from experiments.release.scores import reliability_of, scores_of, tagged

_GREEK = {"kappa": "κ", "alpha": "α", "beta": "β", "gamma": "γ"}
_THRESHOLDS = (0.0, 0.5, 0.7, 0.9)


def respell(document: Document) -> Document:
    """Write the names of four Greek letters as those letters, and move the entities along."""
    pattern = re.compile("|".join(_GREEK))
    matches = list(pattern.finditer(document.text))
    ends = [match.end() for match in matches]
    removed = np.cumsum([0, *(len(match[0]) - 1 for match in matches)]).tolist()
    text = pattern.sub(lambda match: _GREEK[match[0]], document.text)

    def moved(entity: Entity) -> Entity:
        start, end = (x - removed[bisect.bisect_right(ends, x)] for x in (entity.start, entity.end))
        return Entity(start, end, entity.label, text[start:end])

    return Document(document.id, text, tuple(map(moved, document.entities)))


def _plot(curves: dict[str, dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for name, curve in curves.items():
        x, y, counts = ([b[key] for b in curve["bins"]] for key in ("score", "precision", "count"))
        axes.plot(x, y, label=f"{name}: error {curve['error']:.3f}")
        axes.scatter(x, y, s=np.array(counts) / 20 + 4)
    axes.set(xlabel="score (a dot's area shows its entities)", ylabel="share that is exactly right")
    axes.set(xlim=(0, 1.05), ylim=(0, 1.05), title="JNLPBA test abstracts, raw text")
    axes.legend(loc="upper left")
    return figure


def score_bundled() -> None:
    """Replace the committed result file and the plot of the calibration."""
    gold = list(read_inputs(jnlpba.text_folder("test")))
    tokenised = list(read_inputs(jnlpba.test_file()))
    start_tensorflow()
    from bioner_tf.tagger import Tagger

    tagger = Tagger.load()
    pairs = tagged(tagger, gold)
    uncalibrated = Tagger(dataclasses.replace(tagger.model, calibration=(1.0, 0.0)))
    curves = {"raw marginal": reliability_of(tagged(uncalibrated, gold))}
    curves["calibrated"] = reliability_of(pairs)
    result = results.describe_run("bundled", results.current_commit(), tagger.model.provenance) | {
        "test": scores_of(pairs),
        "test_greek": scores_of(tagged(tagger, list(map(respell, gold))))["overall"],
        "test_gold_tokens": scores_of(tagged(tagger, tokenised))["overall"],
        "test_by_min_score": {str(p): scores_of(pairs, p)["overall"] for p in _THRESHOLDS},
        "reliability": curves,
    }
    path = results.COMMITTED / "bundled" / "jnlpba.json"
    results.write_result(path, result)
    with atomic_path(results.ROOT / "docs" / "images" / "reliability.png") as draft:
        _plot(curves).savefig(draft, format="png", dpi=100)
    print(f"raw text: F1 {100 * result['test']['overall']['f1']:.2f}; the rest is in {path}")
