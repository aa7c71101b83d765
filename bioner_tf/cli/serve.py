"""Serve a model over HTTP, with a page to try it on."""

import argparse
import importlib.util
import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.export.layout import find_export
from bioner_tf.files.stored import DEFAULT_MODEL

if TYPE_CHECKING:
    from bioner_tf.export.loading import Export

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        metavar="MODEL",
        help="a folder from `bioner export` or `bioner train`, or a bundled model's name "
        f"(default: {DEFAULT_MODEL})",
    )
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8501, help="0 takes a free one (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi_offline", "uvicorn"))):
        raise BionerError('serving needs an extra; in the checkout, run: pip install ".[serve]"')
    from bioner_tf.serving.listener import is_loopback, listen, make_server, url_of

    # A port that is taken shows before TensorFlow's slow start.
    with listen(args.host, args.port) as listener:
        start_tensorflow()
        from bioner_tf.serving.app import create_app

        server = make_server(create_app(_open(args.model)), listener)
        if not is_loopback(listener):
            logger.warning("anyone who reaches this address can use it: there is no login or TLS")
        logger.info("serving on %s", url_of(listener))
        server.run([listener])


def _open(name: str | None) -> Export:
    from bioner_tf.export.loading import Export
    from bioner_tf.export.writing import export_model
    from bioner_tf.model.folder import load_model

    if version := name and find_export(Path(name)):
        return Export(version)
    model = load_model(name)
    with tempfile.TemporaryDirectory(prefix="bioner-") as temporary:
        return Export(export_model(model, Path(temporary)))
