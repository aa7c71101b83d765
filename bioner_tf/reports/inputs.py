"""The documents to summarise, and the checks that they have been tagged."""

import itertools
import logging
import os
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.data.formats import input_files, read_inputs
from bioner_tf.data.formats.common.options import as_options
from bioner_tf.data.formats.common.records import origin_of
from bioner_tf.data.formats.listing import StrPath
from bioner_tf.data.formats.reading import Format

logger = logging.getLogger(__name__)

type Given = StrPath | Iterable[StrPath] | Iterable[Document]

# What `bioner bulk` keeps beside its documents. Its receipts were not always hidden.
_BULK_ERRORS, _BULK_RECEIPTS = "errors.log", (".receipts", "receipts")
# Earlier summaries, which may have been saved there too.
_SUMMARIES = (".html", ".htm", ".xlsx", ".graphml", ".csv")
# A shorter file may well have been tagged, and have nothing in it to find.
_CHARACTERS_SURE_OF_AN_ENTITY = 5_000
_NAMES_SHOWN = 3


class Inputs:
    """Files, or documents, to read once.

    Args:
        given: files, folders and patterns, or documents.
        format: of the files, as in `read_inputs`.
    """

    def __init__(self, given: Given, format: Format) -> None:
        items = iter([given] if isinstance(given, str | os.PathLike | Document) else given)
        first = next(items, None)
        self.paths: list[str] = []
        self.notes: list[str] = []
        if isinstance(first, str | os.PathLike):
            self.paths = [str(each) for each in (first, *items)]
            names = input_files(self.paths, as_options(format).format, self._is_beside_documents)
            self._documents: Iterable[Document] = read_inputs(names, format)
        else:
            self._documents = itertools.chain([first] if first else [], items)  # type: ignore[arg-type]

    @property
    def description(self) -> str:
        """The inputs' names, without the folders above them, since a report gets passed on."""
        names = ["standard input" if p == "-" else Path(p).absolute().name for p in self.paths]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        return ", ".join(names[:_NAMES_SHOWN]) + more or "tagged documents"

    def __iter__(self) -> Iterator[Document]:
        untagged: Counter[str] = Counter()
        tagged: set[str] = set()
        with progress_bars() as bars:
            task = bars.add_task("reading", total=None)
            for count, document in enumerate(self._documents, 1):
                name = origin_of(document).name if self.paths else ""
                if document.entities:
                    tagged.add(name)
                else:
                    untagged[name] += len(document.text)
                bars.update(task, description=f"{count:,} documents read")
                yield document
        if not tagged:
            raise self._nothing_tagged(is_empty=not untagged)
        suspects = [
            name
            for name, size in untagged.items()
            if name not in tagged and size >= _CHARACTERS_SURE_OF_AN_ENTITY
        ]
        if suspects:
            others = f", nor have {len(suspects) - 1:,} more files" * (len(suspects) > 1)
            logger.warning("%s: has no entities%s; %s", suspects[0], others, _tag(suspects[:1]))

    def _nothing_tagged(self, is_empty: bool) -> BionerError:
        place = self.paths[0] if len(self.paths) == 1 else None
        if is_empty:
            return BionerError("there are no documents to summarise", place)
        remedy = _tag(self.paths) if self.paths else "give what Tagger.tag yields"
        return BionerError(f"no document has entities; {remedy}", place)

    def _is_beside_documents(self, path: Path) -> bool:
        if path.suffix.lower() in _SUMMARIES:
            return _is_in_bulk_folder(path)
        if path.name == _BULK_ERRORS and _is_in_bulk_folder(path):
            self.notes.append(f"The bulk job refused some records, which its {path.name} lists.")
            logger.warning("%s: the records that this file lists are not in the summary", path)
            return True
        is_receipt = path.parent.name in _BULK_RECEIPTS
        return is_receipt and (path.parent.parent / f"{path.stem}.jsonl").exists()


def _is_in_bulk_folder(path: Path) -> bool:
    return any(path.with_name(name).is_dir() for name in _BULK_RECEIPTS)


def _tag(paths: list[str]) -> str:
    names = shlex.join(paths[:_NAMES_SHOWN]) + " ..." * (len(paths) > _NAMES_SHOWN)
    output = "entities.jsonl" if "tagged.jsonl" in paths else "tagged.jsonl"
    return f"first run `bioner tag --model pubmed --output {output} {names}`, and give its output"
