"""Table 2's trained models, scored under other rules and on known and unknown words apart."""

import dataclasses
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import score
from bioner_tf.data.tags import spans_to_tags, tags_to_spans
from bioner_tf.training.sampling import hold_out
from experiments.datasets import jnlpba
from experiments.harness import results
from experiments.paper.report.gaps import DIAGNOSIS
from experiments.paper.report.rows import TABLE_2

_BATCH_SENTENCES = 256


def well_formed(tags: Sequence[str]) -> list[Span]:
    """The spans whose tags are legal IOBES as they stand; Table 2 repairs the others instead."""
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


def _diagnose(folder: Path, train: Sequence[Sentence], test: Sequence[Sentence]) -> results.Result:
    from bioner_tf.layers.layouts import Packed
    from bioner_tf.model.folder import load_model
    from bioner_tf.model.pipeline import flatten
    from bioner_tf.text.lookup import Lookup

    model = load_model(folder)
    network, lookup, shape = model.network, Lookup(model.vocabulary), model.network.config
    paths: dict[bool, list[list[str]]] = {False: [], True: []}
    for start in range(0, len(test), _BATCH_SENTENCES):
        batch = lookup.batch(*flatten([s.tokens for s in test[start : start + _BATCH_SENTENCES]]))
        emissions = network.emissions(batch, Packed)
        for constrained, found in paths.items():
            network.config = dataclasses.replace(shape, constrained=constrained)
            rows = zip(network.decode(emissions, batch.lengths).numpy(), batch.lengths, strict=True)
            names = model.vocabulary.tags
            found += [[names[tag] for tag in row[:length]] for row, length in rows]

    predictions = {
        "repaired": list(map(tags_to_spans, paths[False])),
        "dropped": list(map(well_formed, paths[False])),
        "constrained": list(map(tags_to_spans, paths[True])),
    }
    gold = [sentence.spans for sentence in test]
    scores = {
        name: score(zip(gold, spans, strict=True)).as_json()["overall"]
        for name, spans in predictions.items()
    }
    trained = {token for sentence in train for token in sentence.tokens}
    known = set(model.vocabulary.words) if shape.pretrained_words else trained
    return scores | by_coverage(test, predictions["repaired"], known)


def diagnose(models: list[str]) -> None:
    """The arguments are the flags of `experiments.diagnose`."""
    commit = results.current_commit()
    train, test = (
        [sentence for document in read_inputs(path) for sentence in to_sentences(document)[0]]
        for path in (jnlpba.train_file(), jnlpba.test_file())
    )
    train, _ = hold_out(train, TrainConfig.validation_share)
    start_tensorflow()
    for folder in map(Path, models):
        name = f"{folder.name}.json"
        run = results.read_result(results.COMMITTED / TABLE_2 / name)
        found = _diagnose(folder, train, test)
        if found["repaired"] != run["test"]["overall"]:
            raise BionerError(f"this is not the model behind Table 2's {name}; name that", folder)
        result = {"variant": run["variant"], "seed": run["seed"], "commit": commit}
        results.write_result(results.COMMITTED / DIAGNOSIS / name, result | found)
