"""Train fastText vectors on biomedical abstracts and on the bundled model's training text.

python -m experiments.release.subword_vectors --abstracts="FILE ..." --output=subword.txt
"""

import itertools
import random
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import fasttext
from absl import flags

from bioner_tf.core.documents import Document
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.vectors.tables import format_values, write_vectors
from experiments.datasets import jnlpba
from experiments.harness import script

# A narrow window groups words by their role, which suits tagging (Chiu et al., BioNLP 2016).
_SETTINGS = {
    "model": "skipgram",
    "dim": 100,
    "ws": 3,
    "neg": 8,
    "t": 1e-4,
    "lr": 0.05,
    # Words seen once get no row, so that the tagger meets unknown words while it trains.
    "minCount": 2,
    "bucket": 500_000,
    "thread": 1,  # Several would give other vectors each time.
    "verbose": 0,
}


def train_vectors(lines: Iterable[str], passes: int, output: Path) -> None:
    """Fit fastText, and write each word's vector, the most frequent word first.

    Args:
        lines: a sentence each, with spaces between its tokens and a line break at its end.
        passes: over the text.
        output: the vector file.
    """
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as text:
        text.writelines(lines)
        text.flush()
        model = fasttext.train_unsupervised(text.name, epoch=passes, **_SETTINGS)
    words = (word for word in model.words if word != fasttext.EOS)
    write_vectors(output, ((word, format_values(model[word])) for word in words))


def _lines(documents: Iterable[Document]) -> Iterator[str]:
    from bioner_tf.text.folding import fold
    from bioner_tf.text.tokenizer import tokenize_documents

    for document in tokenize_documents(documents):
        for sentence in to_sentences(document)[0]:
            yield " ".join(map(fold, sentence.tokens)).lower() + "\n"


def main(abstracts: list[str], output: str, passes: int) -> None:
    # The held-out abstracts stay as new to the vectors as a user's text will be.
    own, _ = jnlpba.text_split()
    documents = itertools.chain(own, *map(read_inputs, abstracts))
    start_tensorflow()
    lines = list(_lines(documents))
    # Mixed, or the last file would have the last word.
    random.Random(1).shuffle(lines)
    train_vectors(lines, passes, Path(output))


if __name__ == "__main__":
    flags.DEFINE_spaceseplist("abstracts", None, "Files of unlabelled text.", required=True)
    flags.DEFINE_string("output", None, "The vector file to write.", required=True)
    flags.DEFINE_integer("passes", 6, "Over the text.", lower_bound=1)
    script.run(main)
