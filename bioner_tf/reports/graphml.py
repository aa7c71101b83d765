"""A summary as a GraphML network: concepts, joined by their relations and co-occurrences.

Cytoscape shows the attributes `name` and `interaction`. Its reader needs every key's id to be
different, and the graph's own data to come before the first node.
"""

import re
from collections.abc import Iterator, Mapping
from typing import IO, Any
from xml.sax.saxutils import escape

from bioner_tf.core.concepts import database_url
from bioner_tf.reports.facts import CO_OCCURRENCES, CONCEPTS, KINDS, RELATIONS
from bioner_tf.reports.summary import Concept, Finding, Summary, cut_short

# Of each kind of finding. A larger network is of no use on a screen.
MOST_FINDINGS = 50_000
_ATTRIBUTES = {
    "graph": {"description": "string"},
    "node": {
        **{"name": "string", "type": "string", "identifier": "string", "url": "string"},
        **{"documents": "int", "mentions": "long", "score": "double"},
    },
    "edge": {
        **{"name": "string", "interaction": "string", "kind": "string", "documents": "int"},
        **{"sentences": "int", "score": "double", "document": "string", "pmid": "string"},
        **{"doi": "string", "sentence": "string"},
    },
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(summary: Summary, file: IO[bytes]) -> None:
    """Write the network. Its description says what it leaves out.

    Args:
        summary: what was counted.
        file: where to write.
    """
    left_out = [
        note
        for kind in KINDS
        for note in cut_short(kind, MOST_FINDINGS, summary.sizes[kind], "a .csv file has all")
    ]
    description = " ".join([f"A summary of {summary.inputs}.", *summary.notes, *left_out])
    file.writelines(line.encode() for line in _lines(summary, description))


def _lines(summary: Summary, description: str) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, attributes in _ATTRIBUTES.items():
        for name, kind in attributes.items():
            meaning = f'attr.name="{name}" attr.type="{kind}"'
            yield f'<key id="{owner}_{name}" for="{owner}" {meaning}/>\n'
    yield '<graph id="bioner" edgedefault="undirected">\n'
    yield _data("graph", {"description": description}) + "\n"
    nodes: dict[str, str] = {}

    def node(concept: Concept, support: Mapping[str, Any]) -> str:
        nodes[concept.id] = f"n{len(nodes)}"
        own = {"identifier": concept.id, "url": database_url(concept.id), **concept._asdict()}
        return f'<node id="{nodes[concept.id]}">{_data("node", {**support, **own})}</node>\n'

    for finding in summary.findings(CONCEPTS, MOST_FINDINGS):
        yield node(finding.concept, finding._asdict())
    edges: list[str] = []
    for kind in (RELATIONS, CO_OCCURRENCES):
        for finding in summary.findings(kind, MOST_FINDINGS):
            ends = finding.concept, finding.other or finding.concept
            yield from (node(end, {}) for end in ends if end.id not in nodes)
            source, target = (nodes[end.id] for end in ends)
            data = _data("edge", _edge_values(summary, finding, kind, ends))
            edges.append(
                f'<edge id="e{len(edges)}" source="{source}" target="{target}">{data}</edge>\n'
            )
    yield from edges
    yield "</graph>\n</graphml>\n"


def _edge_values(
    summary: Summary, finding: Finding, kind: str, ends: tuple[Concept, Concept]
) -> dict[str, Any]:
    quote = summary.quote(finding.rank)
    return finding._asdict() | {
        "name": f"{ends[0].name} ({finding.label}) {ends[1].name}",
        "interaction": finding.label,
        "kind": kind.removesuffix("s"),
        "document": quote.source.id,
        "pmid": quote.source.pmid,
        "doi": quote.source.doi,
        "sentence": quote.text,
    }


def _data(owner: str, values: Mapping[str, Any]) -> str:
    return "".join(
        f'<data key="{owner}_{name}">{escape(_NOT_IN_XML.sub(" ", str(value)))}</data>'
        for name in _ATTRIBUTES[owner]
        if (value := values.get(name)) not in (None, "")
    )
