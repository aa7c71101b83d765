"""Runs a model's chain of stages over a stream of texts."""

import collections
import functools
import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import claim_tensorflow, tagging_threads
from bioner_tf.core.stage_names import LINK
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.frames import DataFrame, to_frame
from bioner_tf.data.given import as_documents
from bioner_tf.files.stored import BUNDLED_MODELS, bundled_name, model_folder
from bioner_tf.model.folder import load_model, save_model
from bioner_tf.model.model import Model
from bioner_tf.stages.chain import Chain, Stage
from bioner_tf.stages.plan import LexiconChoice, Names, Plan
from bioner_tf.stages.selection import Selection, chosen_labels
from bioner_tf.text.batching import BATCH_CHARACTERS, in_batches

type Text = str | Document | Mapping[str, Any] | None
type Texts = str | Document | Iterable[Text] | Mapping[Any, Text] | DataFrame
# A model as it is pickled: a bundled model's name, or the name and content of each file.
type _Pickled = str | tuple[tuple[str, bytes], ...]


class Tagger:
    """Finds the entities in texts, and all else that its model's stages find.

    It may serve many threads, and be pickled for other processes.

    Args:
        model: a model whose weights no longer change, or a chain that is already open, such as an
            export's. `Tagger.load` opens a stored model.
    """

    # Unpickling then goes through `bioner_tf.Tagger`, which starts TensorFlow quietly.
    __module__ = "bioner_tf"
    # What a pickle may leave unsaid: an earlier release's has no later stages.
    _plan = Plan()
    _chain: Chain | None = None

    def __init__(self, model: Model | Chain) -> None:
        claim_tensorflow()
        chain = model if isinstance(model, Chain) else Chain.of(model, Plan.of(model.stages))
        self._chain, self._plan = chain, chain.plan
        self._pickled: _Pickled | None = None

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str] | None = None,
        *,
        skip: Names = (),
        lexicon: LexiconChoice = None,
    ) -> Self:
        """Open a stored model.

        Args:
            folder: one that `bioner train` wrote, or a bundled model's name. The default is
                "jnlpba".
            skip: stages to leave out: "abbreviations", "consistency", "link" or "relate".
            lexicon: a folder from `bioner lexicon`, which also makes any model link. By default,
                a model that links takes the one in the user's cache. False takes none.
        """
        claim_tensorflow()
        model = load_model(folder)
        tagger = cls(Chain.of(model, Plan.of(model.stages, skip, lexicon)))
        tagger._pickled = bundled_name(model_folder(folder))
        return tagger

    @property
    def model(self) -> Model:
        """The network, its vocabulary and its provenance."""
        if (model := self._opened().model) is None:
            raise BionerError("this tagger runs an export, so it has no model to give or to pickle")
        return model

    @property
    def labels(self) -> tuple[str, ...]:
        """The types of entity that it finds."""
        return self._opened().labels

    @property
    def stages(self) -> tuple[str, ...]:
        """The names of the stages that it runs after the entities, in order."""
        return self._plan.stages

    def tag(
        self,
        texts: Texts,
        min_score: float = 0.0,
        *,
        labels: Names | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> Iterator[Document]:
        """Yield a document for each text, in order, reading only a few batches ahead.

        If reading `texts` fails, the documents before the fault come first.

        Args:
            texts: one text, an iterable of them, a dict or Series of ids and texts, or a DataFrame.
                A text is a string, a `Document`, or a row such as `{"pmid": 1, "abstract": "..."}`;
                None and NaN are empty. Without an id it gets its position, from 1. A `Document`
                comes back with the predictions as its entities, on its `sentences` if it has any.
            min_score: leave out entities and relations that are less probable.
            labels: keep only entities of these types. A relation is kept only if both of its
                concepts still have an entity.
            text_column: the column of a DataFrame or row to tag, if not `text` or `abstract`.
            id_column: the column that names each row, if not `id` or `pmid`.
        """
        chain = self._opened()
        selection = Selection(min_score, chosen_labels(labels, chain.labels))
        documents = as_documents(texts, ReadOptions(text_column=text_column, id_column=id_column))

        def run(batch: list[Document]) -> list[Document]:
            return list(map(selection.apply, chain(batch), batch, strict=True))

        return _run_batches(run, in_batches(documents))

    def tag_frame(
        self,
        texts: Texts,
        min_score: float = 0.0,
        *,
        labels: Names | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> DataFrame:
        """A pandas DataFrame with a row for each entity, and its text's id and other columns.

        Args:
            texts: a DataFrame, or anything else that `tag` takes.
            min_score: leave out entities that are less probable.
            labels: keep only entities of these types.
            text_column: the column to tag, if not `text` or `abstract`.
            id_column: the column that names each row, if not `id` or `pmid`.
        """
        tagged = self.tag(
            texts, min_score, labels=labels, text_column=text_column, id_column=id_column
        )
        return to_frame(tagged, is_linked=LINK in self.stages)

    def __getstate__(self) -> dict[str, Any]:
        # The copy opens its model when first used: an error while unpickling would hang a Pool.
        self._pickled = self._pickled or _files_of(self.model)
        return {"_pickled": self._pickled, "_plan": self._plan}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # Nothing about a tagger can be changed.

    def _opened(self) -> Chain:
        claim_tensorflow()
        self._chain = self._chain or _unpickle(self._pickled, self._plan)
        return self._chain


def _files_of(model: Model) -> _Pickled:
    with tempfile.TemporaryDirectory(prefix="bioner-") as folder:
        save_model(model, Path(folder))
        return tuple((file.name, file.read_bytes()) for file in sorted(Path(folder).iterdir()))


@functools.lru_cache(maxsize=2)  # A worker is sent the tagger again with each task.
def _unpickle(pickled: _Pickled, plan: Plan) -> Chain:
    if isinstance(pickled, str):
        return Chain.of(load_model(BUNDLED_MODELS[pickled]), plan)
    with tempfile.TemporaryDirectory(prefix="bioner-") as folder:
        for name, content in pickled:
            Path(folder, name).write_bytes(content)
        return Chain.of(load_model(folder), plan)


def _run_batches(run: Stage, batches: Iterator[list[Document]]) -> Iterator[Document]:
    workers = tagging_threads()
    pending: collections.deque[Future[list[Document]]] = collections.deque()

    def finished(leaving: int = 0) -> Iterator[Document]:
        while len(pending) > leaving:
            yield from pending.popleft().result()

    # TensorFlow releases the interpreter's lock, so the caller reads and writes meanwhile.
    with ThreadPoolExecutor(workers) as pool:
        for number in itertools.count():
            try:
                batch = next(batches, None)
            except Exception:
                yield from finished()
                raise
            if batch is None:
                break
            sizes = [len(document.text) for document in batch]
            # A short job is not worth a thread. A very long text is run by the caller's own
            # thread, since Ctrl-C interrupts no other.
            if (number == 0 and sum(sizes) < BATCH_CHARACTERS / 2) or max(sizes) > BATCH_CHARACTERS:
                yield from finished()
                yield from run(batch)
            else:
                pending.append(pool.submit(run, batch))
                yield from finished(leaving=workers)
        yield from finished()
