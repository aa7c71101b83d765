"""Documents from the values that a Python program holds: strings, dicts, rows and DataFrames."""

import dataclasses
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.common.records import Origin

_REMEDIES: dict[type, str] = {
    bytes: "decode it",
    bytearray: "decode it",
    os.PathLike: "to tag a file, give bioner_tf.data.formats.read_inputs(path)",
    tuple: "to name the texts, give a dict of ids and texts",
    list: "give the list of texts itself",
}


def as_documents(texts: Any, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Document]:
    """A document for each text. The wrong kind of argument fails now, a wrong item in its turn.

    Args:
        texts: as for `Tagger.tag`.
        options: may choose the text column and the id column of a DataFrame or of rows.
    """
    return map(_within_limit, _documents(texts, options))


def _documents(texts: Any, options: ReadOptions) -> Iterable[Document]:
    pandas = sys.modules.get("pandas")  # Whoever has a DataFrame has imported it.
    if pandas and isinstance(texts, pandas.DataFrame):
        return _frame_rows(texts, options)
    if isinstance(texts, Mapping):
        columns = fields.match_columns(tuple(texts), options.text_column, options.id_column)
        if columns.text is not None and columns.ids:
            raise TypeError("this dict is one record, not ids and texts; put it in a list")
    if isinstance(texts, Mapping) or (pandas and isinstance(texts, pandas.Series)):
        return (_named(str(key), text, options) for key, text in texts.items())
    if isinstance(texts, str | Document):
        texts = [texts]
    if texts is None or isinstance(texts, bytes | bytearray | os.PathLike):
        raise _wrong_type("the input", texts)
    return (_named(str(number), text, options) for number, text in enumerate(texts, 1))


def _frame_rows(frame: Any, options: ReadOptions) -> Iterator[Document]:
    names, origin = tuple(frame.columns), Origin("the DataFrame")
    if len(set(names)) < len(names):
        raise origin.error("two columns have the same name; rename one")
    fields.find_columns(names, origin, options)
    rows = frame.itertuples(index=False, name=None)
    return (
        _named(str(label), dict(zip(names, row, strict=True)), options)
        for label, row in zip(frame.index, rows, strict=True)
    )


def _named(name: str, text: Any, options: ReadOptions) -> Document:
    """`name` is the text's position or key, which is its id unless it has one of its own."""
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(name, text)
    if isinstance(text, Mapping):
        document = fields.to_document(text, Origin(f"row {name}"), options)
        if document.id:
            return document
        # Beside given ids, a bare number might be another row's id.
        has_ids = fields.match_columns(tuple(text), options.text_column, options.id_column).ids
        return dataclasses.replace(document, id=f"#{name}" if has_ids else name)
    if fields.json_value(text) is None:
        return Document(name, "")
    raise _wrong_type(f"text {name}", text)


def _wrong_type(what: str, value: Any) -> TypeError:
    remedies = (remedy for kind, remedy in _REMEDIES.items() if isinstance(value, kind))
    remedy = next(remedies, "give a str or a Document")
    return TypeError(f"{what} is a {type(value).__name__}; {remedy}")


def _within_limit(document: Document) -> Document:
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise BionerError(
            f"document {document.id} has over {MAX_DOCUMENT_CHARACTERS:,} characters; split it"
        )
    return document
