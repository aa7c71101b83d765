"""A summary as a web page that holds all that it needs."""

from bioner_tf.reports.report.page import write

__all__ = ["write"]
