"""The frame that every HTML page shares."""

import html
from collections.abc import Iterable, Iterator

from bioner_tf.core.highlight import MARK_STYLE

_PAGE_STYLE = """
:root { color-scheme: light dark }
body { font: 16px system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
h2 { font-size: 1.1em; margin-top: 2em }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: baseline; padding: .3em 1em .3em 0;
  border-bottom: 1px solid #8884 }
"""


def html_page(title: str, body: Iterable[str]) -> Iterator[str]:
    """Stream a page that loads nothing else. `body` is HTML."""
    yield (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_PAGE_STYLE}{MARK_STYLE}</style>\n<body>\n"
    )
    yield from body
    yield "</body>\n</html>\n"
