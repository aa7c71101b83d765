"""`summarize`: from tagged documents to summary files."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import refuse_own_input
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.listing import StrPath
from bioner_tf.data.formats.reading import Format
from bioner_tf.files.output import open_output
from bioner_tf.reports import csv_file, graphml, report, workbook
from bioner_tf.reports.database import counted
from bioner_tf.reports.inputs import Given, Inputs
from bioner_tf.reports.summary import Summary
from bioner_tf.reports.tables import COLUMNS

_CSV = ".csv"
_WRITERS = {
    ".html": report.write,
    ".htm": report.write,
    ".xlsx": workbook.write,
    ".graphml": graphml.write,
}


def summarize(
    inputs: Given,
    output: StrPath | Iterable[StrPath],
    *,
    min_score: float = 0.0,
    table: str | None = None,
    format: Format = None,
) -> None:
    """Write which concepts tagged documents discuss, how they are related, and the evidence.

    Args:
        inputs: tagged files, folders such as a bulk job's, and patterns; or documents, such as
            those that `Tagger.tag` yields.
        output: a file, or several. The suffix chooses a report (.html), a workbook (.xlsx), a
            table (.csv) or a network (.graphml). Each appears whole or not at all.
        min_score: leave out entities and relations that are less probable.
        table: the one that a .csv file holds: concepts, relations, co-occurrences, evidence or
            years. By default it holds the first three.
        format: of the input files, as in `read_inputs`.
    """
    paths = list(map(Path, [output] if isinstance(output, str | os.PathLike) else output))
    suffixes = {path: _suffix(path) for path in paths}
    if not paths or not 0 <= min_score <= 1:
        raise BionerError("give an output, and a minimum score from 0 to 1")
    if table and table not in COLUMNS:
        raise BionerError(f"there is no table {table!r}; choose from {', '.join(COLUMNS)}")
    if table and _CSV not in suffixes.values():
        raise BionerError("--table chooses what a .csv file holds; name one as the output")
    documents = Inputs(inputs, format)
    for path in paths:
        refuse_own_input(path, documents.paths)
    with contextlib.ExitStack() as stack:
        # These come first, so that a place that cannot be written to wastes no work.
        files = {path: stack.enter_context(open_output(path)) for path in suffixes}
        database, quotes = stack.enter_context(counted(documents, min_score))
        floor = [f"Predictions with a score under {min_score} are left out."] * bool(min_score)
        summary = Summary(database, quotes, documents.description, documents.notes + floor)
        for path, file in files.items():
            if suffixes[path] == _CSV:
                csv_file.write(summary, file, table)
            else:
                _WRITERS[suffixes[path]](summary, file)


def _suffix(path: Path) -> str:
    suffix = split_name(str(path))[1]
    if suffix != _CSV and suffix not in _WRITERS:
        raise BionerError("a summary is a .html, .xlsx, .csv or .graphml file; name one", path)
    return suffix
