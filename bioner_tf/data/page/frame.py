"""The frame around a page's body: one file that loads nothing else."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bioner_tf.core.highlight import MARK_STYLE


def html_page(
    title: str, body: Iterable[str], *, style: str = "", script: str = "", served: bool = False
) -> Iterator[str]:
    """Stream a page. The browser is told to run no other script, and to fetch nothing.

    Args:
        title: plain text, for the browser's tab.
        body: HTML, in pieces.
        style: CSS to add to `shared.css`.
        script: JavaScript that follows `legend.js` and `widgets.js` in one module.
        served: whether the script may call the server that the page came from.
    """
    folder = Path(__file__).parent
    style = (folder / "shared.css").read_text("utf-8") + MARK_STYLE + style
    shared = ("legend.js", "widgets.js") if script else ("legend.js",)
    script = "".join((folder / name).read_text("utf-8") for name in shared) + script
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; base-uri 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{checksum}'" + "; connect-src 'self'" * served
    )
    yield (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{html.escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>{style}</style>\n<body>\n<main>\n"
    )
    yield from body
    yield f'</main>\n<script type="module">{script}</script>\n</body>\n</html>\n'


def embedded_json(name: str, value: Any) -> str:
    """HTML that carries a value to the page's script, which reads it with `embedded(name)`.

    Args:
        name: the element's id.
        value: anything that JSON can hold.
    """
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    # With no "<", no text of a user's can end the element.
    text = text.replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>\n'
