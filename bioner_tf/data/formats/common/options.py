"""What a user may say about how to read the input."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read input. Every function that takes a `format` takes one of these in its place.

    Args:
        format: the format's name. Without it, each file's name and content decide.
        encoding: of text files that do not state their own, such as "cp1252". The default is UTF-8.
        text_column: the column or field to tag, in a table or in records.
        id_column: the column or field that names each document.
    """

    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None


DEFAULT_OPTIONS = ReadOptions()


def as_options(format: str | ReadOptions | None) -> ReadOptions:
    """The options that a function's `format` argument stands for.

    Args:
        format: a format's name, whole options, or None for the defaults.
    """
    return format if isinstance(format, ReadOptions) else ReadOptions(format)
