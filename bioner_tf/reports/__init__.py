"""Summaries of many tagged documents: their concepts, how these are related, and the evidence."""

from bioner_tf.reports.writing import summarize

__all__ = ["summarize"]
