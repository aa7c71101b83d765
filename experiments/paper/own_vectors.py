"""Train GloVe on JNLPBA and on other abstracts, and taggers on each. Run again, it resumes."""

import logging
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from absl import flags

from bioner_tf.cli.main import build_parser
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data import formats
from bioner_tf.data.examples import to_sentences
from bioner_tf.files.output import write_text
from experiments.datasets import jnlpba
from experiments.harness import script
from experiments.paper import queue
from experiments.paper.report.rows import ABSTRACT_VECTORS, JNLPBA_VECTORS, Rows, group
from experiments.paper.report.vectors import draw_vectors

logger = logging.getLogger("bioner_tf.own_vectors")

FOLDER = "own-vectors"
_DIMENSIONS = 300
# The paper gave every JNLPBA word a vector. In a large text the rarest are most of the memory.
_MIN_COUNTS = {JNLPBA_VECTORS: 1, ABSTRACT_VECTORS: 5}


class OwnVectors:
    """A GloVe table that we train, in a file that is named after the content of its text.

    Args:
        experiment: JNLPBA_VECTORS or ABSTRACT_VECTORS.
        inputs: files and folders of text.
        folder: where the file goes.
    """

    def __init__(self, experiment: str, inputs: Sequence[str], folder: str) -> None:
        self._experiment, self._inputs = experiment, inputs
        self._files = formats.input_files(inputs)
        self.digest = queue.digest(self._files)
        self.path = Path(folder, f"{experiment}-{self.digest}.{_DIMENSIONS}d.txt.gz")

    def make(self, runs: Path) -> None:
        """Train the table unless it exists, and note its text in `runs`, a folder of runs."""
        if not self.path.exists():
            logger.info("training %s", self.path)
            _train_vectors(self._experiment, self._files, self.path)
        write_text(runs / queue.TEXT_FILE, "\n".join(Path(each).name for each in self._inputs))


def run_experiments(options: queue.Options, abstracts: Sequence[str]) -> None:
    """Finish both experiments, or without `abstracts` the first, as `options` narrow them."""
    texts = {JNLPBA_VECTORS: [str(jnlpba.train_file()), str(jnlpba.test_file())]}
    if abstracts:
        texts[ABSTRACT_VECTORS] = list(abstracts)
    else:
        logger.info("leaving out %s: name its text with ABSTRACTS=", ABSTRACT_VECTORS)
    # All at once, so that a mistyped name wastes no work.
    tables = {name: OwnVectors(name, inputs, options.output) for name, inputs in texts.items()}
    plans = {}
    for name, table in tables.items():
        plans[name] = options.plan(name, source := f"{name}-{table.digest}", table.path)
        if not queue.is_done(plans[name]):
            table.make(options.folder(source))
    finish_and_draw(plans, Path(options.output, "vectors.md"))


def finish_and_draw(plans: Mapping[str, list[queue.Run]], page: Path) -> None:
    """Finish each experiment's runs in `plans`, print their table, and write it to `page`."""
    queue.finish(sorted((run for plan in plans.values() for run in plan), key=lambda run: run.seed))
    rows: Rows = {}
    for name, plan in plans.items():
        rows |= group(name, [queue.read_finished(run.result) for run in plan])
    table = draw_vectors(plans, rows)
    print(table, end="")
    write_text(page, table)


def write_gold_like_tokens(files: list[str], path: Path) -> None:
    """Tokenise running text as a model trained on JNLPBA's tokens does, into a CoNLL file.

    By itself `bioner vectors` would cut `IL-2` in three, and leave the gold token without a vector.
    """
    start_tensorflow()
    from bioner_tf.text.tokenizer import tokenize_documents
    from bioner_tf.training.initial import find_joiners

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


if __name__ == "__main__":
    queue.Options.define(f"runs/{FOLDER}")
    flags.DEFINE_spaceseplist("abstracts", [], "Files or folders of unlabelled abstracts.")
    script.run(lambda abstracts: run_experiments(queue.Options.from_flags(), abstracts))
