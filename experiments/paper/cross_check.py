"""Confirm the project's scores with two independent scorers: seqeval and JNLPBA's own script."""

import math
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import Counts, Scores, score_tags
from bioner_tf.data.tags import to_iob2
from experiments.datasets import jnlpba

_COUNTS = ("gold", "predicted", "exact", "left", "right")
_REPORT_SECTION = re.compile(
    r"\[(?:Object|<(?P<label>.+?)>) Identification Performance\]"
    r".*?OBJECTs: (?P<gold>\d+).*?ANSWERs: (?P<predicted>\d+)"
    r".*?FULLY CORRECT.*?: (?P<exact>\d+).*?LEFT.*?: (?P<left>\d+).*?RIGHT.*?: (?P<right>\d+)",
    re.DOTALL,
)
# The script ignores predictions that precede the first gold entity, and dies without any
# prediction. One correct entity of this label, put first and then subtracted, avoids both.
_OPENER = "(opener)"


def cross_check(gold: list[list[str]], predicted: list[list[str]]) -> dict[str, float | str]:
    """Raise unless the other scorers agree with ours on these tags, and say what they found."""
    gold, predicted = ([list(map(to_iob2, tags)) for tags in side] for side in (gold, predicted))
    pairs = list(zip(gold, predicted, strict=True))
    f1 = float(f1_score(gold, predicted, mode="strict", scheme=IOB2, zero_division=0))
    if not math.isclose(f1, ours := score_tags(pairs, "strict").overall.f1, abs_tol=1e-9):
        raise BionerError(f"seqeval's strict F1 is {f1}, but ours is {ours}")
    script = jnlpba.official_scorer()
    if script is None or shutil.which("perl") is None:
        return {"seqeval_f1": f1, "official_script": "absent"}
    _compare(_run(script, gold, predicted), score_tags(pairs, "official"), script)
    return {"seqeval_f1": f1, "official_script": "agrees"}


def _run(script: Path, gold: list[list[str]], predicted: list[list[str]]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "gold.iob2"), Path(folder, "predicted.iob2")]
        for path, sentences in zip(paths, (gold, predicted), strict=True):
            # The script reads only the last column, so the tokens can stay out.
            blocks = ("".join(f"_\t{t}\n" for t in tags) for tags in [[f"B-{_OPENER}"], *sentences])
            path.write_text("\n".join(blocks), encoding="utf-8")
        result = subprocess.run(["perl", script, *paths], capture_output=True, encoding="utf-8")
    if result.returncode:
        raise BionerError(f"the official scorer failed: {' '.join(result.stderr.split())}", script)
    return result.stdout


def _compare(report: str, scores: Scores, script: Path) -> None:
    sections = {match["label"]: match for match in _REPORT_SECTION.finditer(report)}
    # The script has no section for a label that the gold lacks.
    expected: dict[str | None, Counts] = {None: scores.overall}
    expected.update((label, counts) for label, counts in scores.labels.items() if counts.gold)
    for label, counts in expected.items():
        subject = label or "all labels"
        if label not in sections:
            raise BionerError(f"the official scorer printed no counts for {subject}", script)
        theirs = {name: int(sections[label][name]) - (label is None) for name in _COUNTS}
        ours = {name: getattr(counts, name) for name in _COUNTS}
        if theirs != ours:
            message = f"for {subject} the official scorer counts {theirs}, but ours {ours}"
            raise BionerError(message, script)
