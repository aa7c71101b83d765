"""The page at `/`, which shows what `POST /tag` finds."""

import html
from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from bioner_tf.core.highlight import label_colour
from bioner_tf.data.page import html_page

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "frame-ancestors 'none'"
)


def router(labels: Sequence[str]) -> APIRouter:
    """The routes of the page and its script. `labels` are the types in its legend."""
    body, script = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".html", ".js"))
    legend = " ".join(
        f'<mark style="--hue:{label_colour(label).hue}">{html.escape(label)}</mark>'
        for label in labels
    )
    markup = "".join(html_page("bioner", [body.replace("<!-- legend -->", legend)]))
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def page() -> Response:
        return HTMLResponse(markup, headers={"Content-Security-Policy": _POLICY})

    @routes.get("/page.js")
    async def page_script() -> Response:
        return Response(script, media_type="text/javascript")

    return routes
