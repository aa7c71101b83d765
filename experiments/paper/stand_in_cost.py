"""Train taggers on the stand-in with fewer words and with more. Run again, it resumes.

No label decides which words go or come: only their frequency in other text does.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from absl import flags

from bioner_tf.core.errors import BionerError
from bioner_tf.vectors.tables import WordVectors, format_values, read_vectors, write_vectors
from experiments.harness import script
from experiments.paper import own_vectors, published, queue
from experiments.paper.report.rows import ABSTRACT_VECTORS, CUT_STAND_IN, FILLED_STAND_IN
from experiments.peers.prepare import jnlpba_splits, spellings

logger = logging.getLogger("bioner_tf.stand_in_cost")

type Table = dict[str, np.ndarray]


def cut(stand_in: WordVectors, target: int) -> Table:
    """Keep the share of the stand-in's words that it has of `target`, GloVe's count.

    Its file has common words first, so the rarest go, as they would from a smaller vocabulary.
    """
    kept = round(len(stand_in.words) ** 2 / target)
    return dict(zip(stand_in.words[:kept], stand_in.table[:kept], strict=True))


def fill(stand_in: WordVectors, biomedical: WordVectors, target: int) -> Table:
    """Add words to the stand-in, with vectors mapped into its space.

    Args:
        stand_in: its rows stay as they are.
        biomedical: the corpus's words in another table, the most frequent first. The first ones
            that the stand-in lacks are added.
        target: how many words the result has.
    """
    table = dict(zip(stand_in.words, stand_in.table, strict=True))
    words = np.array(biomedical.words, object)
    is_shared = np.array([word in table for word in words], bool)
    added = np.flatnonzero(~is_shared)[: max(0, wanted := target - len(table))]
    if len(added) < wanted:
        raise BionerError(
            f"it has {len(added):,} of the {wanted:,} words to add; name more ABSTRACTS",
            biomedical.name,
        )
    # The linear map that best turns the shared words' biomedical vectors into their stand-in ones.
    sources = biomedical.table - biomedical.table[is_shared].mean(axis=0)
    targets = np.array([table[word] for word in words[is_shared]])
    centre = targets.mean(axis=0)
    mapped = sources @ np.linalg.lstsq(sources[is_shared], targets - centre)[0]
    # Least squares pulls vectors towards the centre, so give them the stand-in's spread again.
    mapped *= (targets - centre).std() / mapped[is_shared].std()
    return table | dict(zip(words[added], centre + mapped[added], strict=True))


def run_experiments(options: queue.Options, vectors: str, abstracts: Sequence[str]) -> None:
    """Finish both experiments, or without `abstracts` only the cut one.

    Args:
        options: how many runs, how long, and where.
        vectors: the stand-in's file.
        abstracts: the text of the biomedical vectors, which `make own-vectors` shares.
    """
    digests = {CUT_STAND_IN: queue.digest([vectors])}
    if abstracts:
        folder = Path(options.output).with_name(own_vectors.FOLDER)
        biomedical = own_vectors.OwnVectors(ABSTRACT_VECTORS, abstracts, str(folder))
        digests[FILLED_STAND_IN] = f"{digests[CUT_STAND_IN]}-{biomedical.digest}"
    else:
        logger.info("leaving out %s: name its text with ABSTRACTS=", FILLED_STAND_IN)

    plans = {}
    for name, digest in digests.items():
        path = Path(options.output, f"{name}-{digest}.txt.gz")
        plans[name] = options.plan(name, source := f"{name}-{digest}", path)
        if path.exists() or queue.is_done(plans[name]):
            continue
        words = spellings(jnlpba_splits())
        stand_in = read_vectors(vectors, words)
        if len(stand_in.words) >= published.COVERED_WORDS:
            raise BionerError("it covers as many words as GloVe, so it is no stand-in", vectors)
        if name == CUT_STAND_IN:
            table = cut(stand_in, published.COVERED_WORDS)
        else:
            biomedical.make(options.folder(source))
            table = fill(stand_in, read_vectors(biomedical.path, words), published.COVERED_WORDS)
        write_vectors(path, ((word, format_values(row)) for word, row in table.items()))
    own_vectors.finish_and_draw(plans, Path(options.output, "stand-in.md"))


if __name__ == "__main__":
    queue.Options.define("runs/stand-in-cost")
    flags.DEFINE_string("vectors", None, "The stand-in's file.", required=True)
    flags.DEFINE_spaceseplist("abstracts", [], "Files or folders of unlabelled abstracts.")
    script.run(
        lambda vectors, abstracts: run_experiments(queue.Options.from_flags(), vectors, abstracts)
    )
