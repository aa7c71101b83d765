"""Workbooks of Excel 97-2003, which Web of Science still exports."""

from bioner_tf.data.formats.tables.xlsx import read

__all__ = ["read"]
