"""A self-contained web page: counts, a legend, an index, and each text with its entities marked."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import IO

from bioner_tf.core.concepts import concept_keys, concept_names, database_url, is_identifier
from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.highlight import Palette, html_link, html_text
from bioner_tf.data.page import Column, figures, heading, html_page, legend, table, type_chip

_TOP_CONCEPTS = 100
_TITLE_CHARACTERS = 100
_BYTES_IN_MEMORY = 1 << 22
_STYLE = """
section.card { content-visibility: auto; contain-intrinsic-size: auto 20rem }
section h2 { color: var(--faint); font-size: .95rem }
summary { font-weight: 600 }
#index li { margin: .25rem 0 }
"""


@dataclass(slots=True)
class _Concept:
    example: Entity
    first_document: int
    mentions: int = 0
    documents: int = 0


@dataclass(slots=True)
class _Counts:
    documents: int = 0
    relations: int = 0
    types: Counter[str] = field(default_factory=Counter)
    concepts: dict[str, _Concept] = field(default_factory=dict)

    def add(self, document: Document) -> None:
        self.documents += 1
        self.relations += len(document.relations)
        self.types.update(entity.label for entity in document.entities)
        mentions = Counter(key for entity in document.entities for key in concept_keys(entity))
        for key, example in _examples(document).items():
            concept = self.concepts.setdefault(key, _Concept(example, self.documents))
            concept.mentions += mentions[key]
            concept.documents += 1


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield the page in pieces, with a section for each of the documents."""
    return html_page("Entities", _body(documents), style=_STYLE)


def _body(documents: Iterable[Document]) -> Iterator[str]:
    """The top of the page counts all the documents, so their sections wait in temporary files."""
    counts, palette, fault = _Counts(), Palette(), None
    with _spool() as index, _spool() as sections:
        try:
            for document in documents:
                counts.add(document)
                types = escape(json.dumps(sorted({each.label for each in document.entities})))
                anchor = f"document-{counts.documents}"
                index.write(f'<li data-types="{types}">{_index_entry(document, anchor)}</li>\n')
                sections.write(f'<section class="card" id="{anchor}" data-types="{types}">')
                sections.writelines(_section(document, palette))
        except BionerError as error:  # As in other formats, what came before it is still written.
            fault = error
        yield from _overview(counts, palette)
        if counts.documents > 1:
            yield '<details class="card"><summary>Index of documents</summary><ol id="index">\n'
            yield from _rewound(index)
            yield "</ol></details>\n"
        yield from _rewound(sections)
    if fault:
        raise fault


def _overview(counts: _Counts, palette: Palette) -> Iterator[str]:
    yield heading("Entities", "Press a type to see only that type.")
    totals = {
        "documents": counts.documents,
        "mentions": counts.types.total(),
        "concepts": len(counts.concepts),
    }
    yield figures(totals | ({"relations": counts.relations} if counts.relations else {}))
    yield legend(dict(counts.types.most_common()), palette)
    if not counts.concepts:
        return
    ranked = sorted(counts.concepts.items(), key=lambda item: -item[1].mentions)[:_TOP_CONCEPTS]
    is_linked = any(is_identifier(key) for key, _ in ranked)
    columns = [Column("concept"), Column("type"), Column("identifier" * is_linked)]
    columns += [Column("mentions", numeric=True), Column("documents", numeric=True)]
    rows = (
        (
            f'<a href="#document-{each.first_document}">{_name(each.example, key)}</a>',
            type_chip(each.example.label, palette),
            html_link(escape(key), database_url(key)) if is_identifier(key) else "",
            f"{each.mentions:,}",
            f"{each.documents:,}",
        )
        for key, each in ranked
    )
    yield '<details class="card"><summary>Most mentioned concepts</summary>\n'
    yield from table(columns, rows)
    if len(ranked) < len(counts.concepts):
        yield (
            f'<p class="note">The first {len(ranked)} of {len(counts.concepts):,}. '
            "<code>bioner summarize</code> lists them all.</p>"
        )
    yield "</details>\n"


def _index_entry(document: Document, anchor: str) -> str:
    end = document.passages[0].end if document.passages else len(document.text)
    title = document.text[: min(end, _TITLE_CHARACTERS)] + "…" * (end > _TITLE_CHARACTERS)
    return (
        f'<a href="#{anchor}">{escape(document.id)}</a> {escape(title)} '
        f'<span class="note">({len(document.entities):,})</span>'
    )


def _section(document: Document, palette: Palette) -> Iterator[str]:
    yield f"<h2>{escape(document.id)}</h2>\n{html_text(document.text, document.entities, palette)}"
    if document.relations:
        names = {key: _name(example, key) for key, example in _examples(document).items()}
        columns = [*map(Column, ("concept", "relation", "with")), Column("score", numeric=True)]
        rows = (
            (
                names.get(each.first) or escape(each.first),
                escape(each.label.replace("_", " ")),
                names.get(each.second) or escape(each.second),
                "" if each.score is None else f"{each.score:.2f}",
            )
            for each in document.relations
        )
        yield f"<details><summary>Relations ({len(document.relations):,})</summary>\n"
        yield from table(columns, rows)
        yield "</details>"
    yield "</section>\n"


def _examples(document: Document) -> dict[str, Entity]:
    """The first mention of each concept."""
    examples: dict[str, Entity] = {}
    for entity in document.entities:
        for key in concept_keys(entity):
            examples.setdefault(key, entity)
    return examples


def _name(entity: Entity, key: str) -> str:
    return escape(concept_names(entity)[key] or entity.text)


def _spool() -> IO[str]:
    return tempfile.SpooledTemporaryFile(
        _BYTES_IN_MEMORY, "w+", encoding="utf-8", errors="backslashreplace", newline=""
    )


def _rewound(spool: IO[str]) -> Iterator[str]:
    spool.seek(0)
    yield from spool
