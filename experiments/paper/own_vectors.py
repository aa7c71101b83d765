"""Train GloVe on JNLPBA and on other abstracts, and taggers on each. Run again, it resumes."""

import hashlib
import logging
import tempfile
from collections import Counter
from pathlib import Path

import pooch
from absl import flags

from bioner_tf.cli.main import build_parser
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data import formats
from bioner_tf.data.examples import to_sentences
from bioner_tf.files.output import write_text
from experiments.datasets import jnlpba
from experiments.harness import results, script
from experiments.paper import reproduce
from experiments.paper.report.rows import (
    ABSTRACT_VECTORS,
    JNLPBA_VECTORS,
    VECTOR_RUNS,
    VECTOR_VARIANT,
    Row,
)
from experiments.paper.report.vectors import draw_vectors
from experiments.paper.reproduce import Run

logger = logging.getLogger("bioner_tf.own_vectors")

FLAGS = flags.FLAGS

_DIMENSIONS = 300
# The paper gave every JNLPBA word a vector. In a large text the rarest are most of the memory.
_MIN_COUNTS = {JNLPBA_VECTORS: 1, ABSTRACT_VECTORS: 5}


def main() -> None:
    texts = {JNLPBA_VECTORS: [str(jnlpba.train_file()), str(jnlpba.test_file())]}
    if FLAGS.abstracts:
        texts[ABSTRACT_VECTORS] = FLAGS.abstracts
    else:
        logger.info("leaving out %s: name its text with ABSTRACTS=", ABSTRACT_VECTORS)

    plans: dict[str, list[Run]] = {}
    # All at once, so that a mistyped name wastes no work.
    found = {name: formats.input_files(inputs) for name, inputs in texts.items()}
    for name, files in found.items():
        # By content, so that other text never meets these vectors or results.
        digest = hashlib.sha256("".join(map(pooch.file_hash, files)).encode()).hexdigest()[:8]
        vectors = Path(FLAGS.output, f"{name}-{digest}.{_DIMENSIONS}d.txt.gz")
        folder = Path(FLAGS.output, f"{name}-{digest}-{FLAGS.epochs}-epochs")
        seeds = range(1, FLAGS.runs + 1)
        plan = [Run(VECTOR_VARIANT, seed, FLAGS.epochs, vectors, folder) for seed in seeds]
        plans[name] = reproduce.prefer_committed(plan, name) if FLAGS.missing else plan
        if not vectors.exists() and not all(run.result.exists() for run in plans[name]):
            logger.info("training %s", vectors)
            _train_vectors(name, files, vectors)

    # Seed by seed, so that an early stop leaves something of both experiments.
    reproduce.finish([run for same_seed in zip(*plans.values(), strict=True) for run in same_seed])
    rows = [
        Row(name, VECTOR_RUNS, [_with_text(run, texts[name]) for run in plan])
        for name, plan in plans.items()
    ]
    table = draw_vectors(rows)
    print(table, end="")
    write_text(Path(FLAGS.output, "vectors.md"), table)


def write_gold_like_tokens(files: list[str], path: Path) -> None:
    """Tokenise running text as a model trained on JNLPBA's tokens does, into a CoNLL file.

    By itself `bioner vectors` would cut `IL-2` in three, and leave the gold token without a vector.
    """
    start_tensorflow()
    from bioner_tf.text.tokenizer import tokenize_documents
    from bioner_tf.training.corpus import find_joiners

    gold = (to_sentences(document)[0] for document in formats.read_inputs(jnlpba.train_file()))
    joiners = find_joiners(Counter(token for own in gold for s in own for token in s.tokens))
    with path.open("w", encoding="utf-8") as file:
        for document in tokenize_documents(formats.read_inputs(files), joiners):
            file.write("-DOCSTART-\tO\n\n")
            for sentence in to_sentences(document)[0]:
                file.write("".join(f"{token}\tO\n" for token in sentence.tokens) + "\n")


def _train_vectors(name: str, files: list[str], vectors: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="bioner-tokens-") as folder:
        if name == ABSTRACT_VECTORS:
            tokens = Path(folder, "abstracts.conll")
            write_gold_like_tokens(files, tokens)
            files = [str(tokens)]
        settings = [f"--dimensions={_DIMENSIONS}", f"--min-count={_MIN_COUNTS[name]}"]
        command = build_parser().parse_args(["vectors", f"--output={vectors}", *settings, *files])
        command.run(command)


def _with_text(run: Run, inputs: list[str]) -> results.Result:
    """The run's result, which now also names the text behind its vectors."""
    result = results.read_result(run.result)
    if "text" not in result["vectors"] and not run.folder.is_relative_to(results.COMMITTED):
        result["vectors"]["text"] = [Path(given).name for given in inputs]
        results.write_result(run.result, result)
    return result


if __name__ == "__main__":
    reproduce.define_flags(VECTOR_RUNS, "runs/own-vectors")
    flags.DEFINE_spaceseplist("abstracts", [], "Files or folders of unlabelled abstracts.")
    script.run(main)
