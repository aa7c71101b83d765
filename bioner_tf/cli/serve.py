"""Serve a model over HTTP, with a page to try it on."""

import argparse
import importlib.util
import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from bioner_tf.cli import options
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.export.layout import find_export
from bioner_tf.files.stored import (
    BUNDLED_MODELS,
    BUNDLED_NAMES,
    DEFAULT_MODEL,
    bundled_name,
    model_folder,
)
from bioner_tf.stages.plan import Plan

if TYPE_CHECKING:
    from bioner_tf.export.loading import Export
    from bioner_tf.serving.models import Offer

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        metavar="MODEL",
        help="a folder from `bioner export` or `bioner train`, or a bundled model's name "
        f"(default: {DEFAULT_MODEL}, and pubmed for a request that names it)",
    )
    options.add_chain_options(parser)
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8501, help="0 takes a free one (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi_offline", "uvicorn"))):
        raise BionerError('serving needs an extra; in the checkout, run: pip install ".[serve]"')
    from bioner_tf.lexicon import locate, version_of
    from bioner_tf.serving.listener import is_loopback, listen, make_server, url_of

    if args.lexicon is not None and (lexicon := locate(args.lexicon)):
        version_of(lexicon)  # A fault in it shows now, and not when a request first needs it.
    # A port that is taken shows before TensorFlow's slow start.
    with listen(args.host, args.port) as listener:
        start_tensorflow()
        from bioner_tf.serving.app import create_app

        server = make_server(create_app(*_open(args)), listener)
        if not is_loopback(listener):
            logger.warning("anyone who reaches this address can use it: there is no login or TLS")
        logger.info("serving on %s", url_of(listener))
        server.run([listener])


def _open(args: argparse.Namespace) -> tuple[Export, list[Offer]]:
    """The default model's export, and all the models on offer."""
    from bioner_tf.serving.models import Offer
    from bioner_tf.serving.protocol import MODEL_NAME

    unnamed = BUNDLED_NAMES[1:] if args.model is None else ()
    others = [name for name in unnamed if BUNDLED_MODELS[name].is_dir()]
    offers = [Offer.of_bundled(name, args.skip, args.lexicon) for name in others]
    # With several models, a lexicon is meant for the one that links, and not for the default.
    export, plan = _export(args.model, args.skip, None if others else args.lexicon)
    is_bundled = not (args.model and find_export(Path(args.model)))
    name = (is_bundled and bundled_name(model_folder(args.model))) or MODEL_NAME
    return export, [Offer.of_export(name, export, plan), *offers]


def _export(name: str | None, skip: list[str], lexicon: str | None) -> tuple[Export, Plan]:
    from bioner_tf.export.loading import Export
    from bioner_tf.export.writing import export_model
    from bioner_tf.model.folder import load_model
    from bioner_tf.stages.chain import as_planned

    if version := name and find_export(Path(name)):
        export = Export(version)
        return export, Plan.of(export.stages, skip, lexicon)
    model = load_model(name)
    plan = Plan.of(model.stages, skip, lexicon)
    with tempfile.TemporaryDirectory(prefix="bioner-") as temporary:
        return Export(export_model(as_planned(model, plan), Path(temporary))), plan
