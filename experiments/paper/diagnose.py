"""Table 2's trained models, scored under other rules and on known and unknown words apart."""

import itertools
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bioner_tf.core.documents import Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import score
from bioner_tf.data.tags import spans_to_tags, tags_to_spans
from experiments.harness import results, training
from experiments.paper.report.gaps import DIAGNOSIS
from experiments.paper.report.rows import FROZEN, TABLE_2
from experiments.peers.prepare import jnlpba_splits

if TYPE_CHECKING:
    from bioner_tf.model.model import Model


def well_formed(tags: Sequence[str]) -> list[Span]:
    """The spans whose tags are legal IOBES as they stand."""
    spans = tags_to_spans(tags)
    legal = spans_to_tags(spans, len(tags), "iobes")
    return [
        span for span in spans if list(tags[span.start : span.end]) == legal[span.start : span.end]
    ]


def by_coverage(
    test: Sequence[Sentence], predicted: Sequence[Sequence[Span]], known: Collection[str]
) -> dict[str, Any]:
    """The scores of the entities whose words are all known, and of the others."""

    def part(wanted: bool) -> dict[str, Any]:
        def own(sentence: Sentence, spans: Sequence[Span]) -> list[Span]:
            words = sentence.tokens
            return [s for s in spans if all(w in known for w in words[s.start : s.end]) == wanted]

        pairs = ((own(s, s.spans), own(s, p)) for s, p in zip(test, predicted, strict=True))
        return score(pairs).as_json()["overall"]

    return {"known_words": part(True), "unknown_word": part(False)}


def _diagnose(model: Model, train: Sequence[Sentence], test: Sequence[Sentence]) -> results.Result:
    tokens = [sentence.tokens for sentence in test]
    free, legal = (
        training.predict_tags(model, tokens, constrained) for constrained in (False, True)
    )
    predictions = {
        "repaired": list(map(tags_to_spans, free)),
        "dropped": list(map(well_formed, free)),
        "constrained": list(map(tags_to_spans, legal)),
    }
    gold = [sentence.spans for sentence in test]
    scores = {
        name: score(zip(gold, spans, strict=True)).as_json()["overall"]
        for name, spans in predictions.items()
    }
    if model.provenance["vectors"]:  # A row that is still all zeros was neither given nor trained.
        vectors = training.word_table(model)
        known = set(itertools.compress(vectors.words, vectors.table.any(axis=1)))
    else:
        known = {token for sentence in train for token in sentence.tokens}
    return scores | by_coverage(test, predictions["repaired"], known)


def _committed_run(name: str, repaired: results.Result) -> tuple[Path, results.Result] | None:
    """The reading's folder and the committed run whose repaired tags have these scores."""
    for reading in (results.COMMITTED, results.COMMITTED / FROZEN):
        if (path := reading / TABLE_2 / name).exists():
            run = results.read_result(path)
            # Format 1 has one score, which is of repaired tags.
            if run.get("test_by_rule", {}).get("conlleval", run["test"]["overall"]) == repaired:
                return reading, run
    return None


def diagnose(models: list[str]) -> None:
    """Score the folders `models` again, and write a file beside each one's committed run."""
    commit, splits = results.current_commit(), jnlpba_splits()
    for folder in map(Path, models):
        name = f"{folder.name}.json"
        found = _diagnose(training.load(folder), splits["train"], splits["test"])
        if not (committed := _committed_run(name, found["repaired"])):
            raise BionerError(
                "no committed run of Table 2 is this model's; collect it first", folder
            )
        reading, run = committed
        result = {"variant": run["variant"], "seed": run["seed"], "commit": commit}
        results.write_result(reading / DIAGNOSIS / name, result | found)
