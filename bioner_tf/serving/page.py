"""The page at `/`, which shows what `POST /tag` finds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from bioner_tf.core.concepts import DATABASES
from bioner_tf.core.highlight import Palette
from bioner_tf.core.markup_syntax import BLOCK_TAG, MARKUP, NAMED
from bioner_tf.data.page import embedded_json, html_page

_POLICY = "frame-ancestors 'none'"  # The page itself states the rest.


def router(models: Mapping[str, Sequence[str]]) -> APIRouter:
    """The route of the page.

    Args:
        models: the labels of each model on offer, by its name. The default comes first.
    """
    body, script = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".html", ".js"))
    offered = [{"name": name, "hues": Palette(labels).hues()} for name, labels in models.items()]
    syntax = {"any": MARKUP, "block": BLOCK_TAG, "named": NAMED}
    settings = embedded_json(
        "settings", {"models": offered, "databases": DATABASES, "markup": syntax}
    )
    markup = "".join(html_page("bioner", [body, settings], script=script, served=True))
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    def page() -> Response:
        return HTMLResponse(markup, headers={"Content-Security-Policy": _POLICY})

    return routes
