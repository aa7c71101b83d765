"""The page at `/`, which shows what `POST /tag` finds."""

import html
from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from bioner_tf.core.highlight import label_colour
from bioner_tf.data.page import html_page

_POLICY = "frame-ancestors 'none'"  # The page itself states the rest.


def router(labels: Sequence[str]) -> APIRouter:
    """The routes of the page and its script. `labels` are the types in its legend."""
    body, script = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".html", ".js"))
    legend = " ".join(
        f'<mark style="--hue:{label_colour(label).hue}">{html.escape(label)}</mark>'
        for label in labels
    )
    body = body.replace("<!-- legend -->", legend)
    markup = "".join(html_page("bioner", [body], script=script, served=True))
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def page() -> Response:
        return HTMLResponse(markup, headers={"Content-Security-Policy": _POLICY})

    return routes
