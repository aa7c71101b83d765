"""A self-contained web page with the entities highlighted."""

import html
from collections.abc import Iterable, Iterator

from bioner_tf.core.documents import Document
from bioner_tf.core.highlight import Palette, html_text
from bioner_tf.data.page import html_page


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield the page in pieces, with a section for each of the documents."""
    palette = Palette()
    sections = (
        f"<h2>{html.escape(each.id)}</h2>\n{html_text(each.text, each.entities, palette)}\n"
        for each in documents
    )
    return html_page("Entities", sections)
