"""A temporary DuckDB database that counts the rows of all the documents in bounded memory."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from bioner_tf.core.documents import Document
from bioner_tf.reports.facts import TABLES, Rows
from bioner_tf.reports.quotes import Quotes
from bioner_tf.reports.scratch import filling_scratch, no_room, scratch_file

type Connection = duckdb.DuckDBPyConnection

# DuckDB moves to the disk what does not fit. It takes more than this at times, as does Python.
MEMORY_LIMIT = "800MB"
_MOST_THREADS = 4  # Each needs its share of that memory.
_ROWS_A_BATCH = 250_000
_SPELLINGS_A_CONCEPT = 5

# Each step is a table of its own, since DuckDB may run out of memory on a query that joins
# twice, or that groups, joins and sorts at once. The copy of a document that counts has entities,
# has a PMID, or came last.
_COUNTING = f"""
CREATE TABLE repeats AS SELECT document FROM documents
WINDOW same_id AS (PARTITION BY by_id ORDER BY mentions > 0 DESC, has_pmid DESC, document DESC),
    same_doi AS (PARTITION BY by_doi ORDER BY mentions > 0 DESC, has_pmid DESC, document DESC),
    same_text AS (PARTITION BY by_text ORDER BY mentions > 0 DESC, has_pmid DESC, document DESC)
QUALIFY row_number() OVER same_id > 1 OR row_number() OVER same_doi > 1
    OR row_number() OVER same_text > 1;
CREATE VIEW counted_documents AS FROM documents ANTI JOIN repeats USING (document);
CREATE VIEW counted_facts AS FROM facts ANTI JOIN repeats USING (document);

CREATE TABLE totals AS
SELECT kind, one, other, label, count_if(leads)::INTEGER AS documents,
    count(*)::INTEGER AS sentences, sum(mentions)::BIGINT AS mentions, avg(score) AS score,
    min(rank) AS best
FROM counted_facts GROUP BY ALL;

CREATE TABLE spelt AS
SELECT concept, type, name, text, count(*) AS documents, sum(mentions)::BIGINT AS uses
FROM spellings ANTI JOIN repeats USING (document) GROUP BY ALL;
CREATE TABLE types AS SELECT concept, type FROM spelt GROUP BY concept, type
QUALIFY row_number() OVER (PARTITION BY concept ORDER BY sum(uses) DESC, type) = 1;
CREATE TABLE names AS SELECT concept, name FROM spelt WHERE name IS NOT NULL GROUP BY concept, name
QUALIFY row_number() OVER (PARTITION BY concept ORDER BY sum(uses) DESC, name) = 1;
-- By documents first, or one paper's own abbreviation could name a concept for all.
CREATE TABLE texts AS SELECT concept, text, row_number() OVER (
    PARTITION BY concept ORDER BY sum(documents) DESC, sum(uses) DESC, text
) AS place
FROM spelt GROUP BY concept, text QUALIFY place <= {_SPELLINGS_A_CONCEPT};
CREATE TABLE written AS SELECT concept, string_agg(text, '; ' ORDER BY place) AS spellings
FROM texts WHERE contains(concept, ':') GROUP BY concept;
CREATE TABLE named AS SELECT concept, coalesce(name, text) AS name
FROM (FROM texts WHERE place = 1) LEFT JOIN names USING (concept);
CREATE TABLE typed AS FROM named JOIN types USING (concept);
CREATE TABLE concepts AS FROM typed LEFT JOIN written USING (concept);
"""


@contextlib.contextmanager
def counted(documents: Iterable[Document], min_score: float) -> Iterator[tuple[Connection, Quotes]]:
    """Count documents into a database and a store of quotes, which last as long as the context.

    Args:
        documents: tagged.
        min_score: predictions that are less probable are left out.
    """
    with (
        tempfile.TemporaryDirectory(prefix="bioner-") as folder,
        scratch_file() as file,
    ):
        settings: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "threads": min(_MOST_THREADS, os.process_cpu_count() or 1),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        try:
            with _connected(Path(folder, "summary.duckdb"), settings) as database:
                database.execute(
                    "PRAGMA disable_progress_bar; PRAGMA disable_checkpoint_on_shutdown"
                )
                quotes = Quotes(file)
                with filling_scratch():
                    _load(database, documents, Rows(quotes, min_score))
                    file.flush()
                # Given several statements at once, DuckDB heeds Ctrl-C only in the last.
                for statement in database.extract_statements(_COUNTING):
                    database.execute(statement)
                yield database, quotes
        except duckdb.OperationalError as error:  # A full disk, above all.
            raise no_room(error) from None


@contextlib.contextmanager
def _connected(path: Path, settings: dict[str, Any]) -> Iterator[Connection]:
    """DuckDB turns a signal into a RuntimeError, and its other threads go on with the query."""
    with duckdb.connect(path, config=settings) as database:
        try:
            yield database
        except RuntimeError as error:
            if str(error) != "Query interrupted":
                raise
            database.interrupt()
            raise KeyboardInterrupt from None


def _load(database: Connection, documents: Iterable[Document], rows: Rows) -> None:
    for name in TABLES:
        database.from_arrow(_schema(name).empty_table()).create(name)
    for document in documents:
        rows.add(document)
        for name, waiting in rows.tables.items():
            if len(waiting) >= _ROWS_A_BATCH:
                _insert(database, name, waiting)
    for name, waiting in rows.tables.items():
        if waiting:
            _insert(database, name, waiting)


def _schema(name: str) -> pa.Schema:
    return pa.schema(list(TABLES[name].items()))


def _insert(database: Connection, name: str, rows: list[tuple[Any, ...]]) -> None:
    schema = _schema(name)
    columns = list(map(_column, zip(*rows, strict=True), schema.types, strict=True))
    database.from_arrow(pa.table(columns, schema=schema)).insert_into(name)
    rows.clear()


def _column(cells: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(cells, kind)
    except UnicodeEncodeError:  # JSON can spell half of a character, and UTF-8 cannot.
        return pa.array([cell and cell.encode(errors="backslashreplace") for cell in cells], kind)
