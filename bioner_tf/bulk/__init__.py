"""Tag many files with Apache Beam, and resume after any kill. docs/bulk.md describes the job."""

import importlib
import logging

# While it loads, Beam warns about cloud libraries that the job may never need.
_level = logging.root.manager.disable
logging.disable(logging.WARNING)
try:
    importlib.import_module("apache_beam")
finally:
    logging.disable(_level)
