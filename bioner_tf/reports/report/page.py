"""The report's page: its headline figures and notes, around what its script draws."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import IO

from bioner_tf.core.highlight import Palette
from bioner_tf.data.page import embedded_json, figures, heading, html_page, legend
from bioner_tf.reports.facts import KINDS
from bioner_tf.reports.report import content
from bioner_tf.reports.summary import Summary, cut_short


def write(summary: Summary, file: IO[bytes]) -> None:
    """Write the report. Its notes say what it leaves out.

    Args:
        summary: what was counted.
        file: where to write.
    """
    script = _asset("network.js") + _asset("report.js")
    title = f"Summary of {summary.inputs}"
    for part in html_page(title, _body(summary), style=_asset("report.css"), script=script):
        file.write(part.encode(errors="backslashreplace"))


def _body(summary: Summary) -> Iterator[str]:
    palette = Palette(summary.types)
    yield heading("Literature summary", summary.inputs)
    totals = {"documents": summary.documents, "mentions": summary.mentions, **summary.sizes}
    yield figures({name: count for name, count in totals.items() if count})
    notes = list(summary.notes)
    for kind in KINDS:
        notes += cut_short(kind, content.ROWS_A_TABLE, summary.sizes[kind], "a .csv file has all")
    before, between, after = _asset("report.html").split("<!-- part -->")
    yield from (before, legend(summary.types, palette), between)
    yield from (f"<li>{escape(note)}</li>\n" for note in notes)
    yield after
    yield embedded_json("content", content.content_of(summary, palette))


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
