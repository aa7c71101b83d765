"""A search result of Europe PMC, which has the same fields in JSON and in XML."""

from collections.abc import Mapping
from typing import Any

from bioner_tf.data.formats.common.records import Origin
from bioner_tf.data.formats.literature.references import Reference, year_in


def reference(result: Mapping[str, Any], origin: Origin) -> Reference:
    """Its title and abstract, with its plain fields, its journal and its MeSH headings.

    Args:
        result: one item of the `resultList`.
        origin: where it starts.
    """
    plain = {key: value for key, value in result.items() if not isinstance(value, dict | list)}
    title, abstract, pmid, own_id = (
        str(plain.pop(key, None) or "") for key in ("title", "abstractText", "pmid", "id")
    )
    if own_id.isdecimal() and plain.get("source", "MED") != "MED":
        own_id = f"{plain['source']}:{own_id}"  # A bare number would pass for a PMID.
    journals = _below(result, "journalInfo", "journal", "title")
    metadata = {
        "year": year_in(plain.pop("pubYear", None)),
        "journal": plain.pop("journalTitle", None) or next(iter(journals), None),
        "doi": plain.pop("doi", None),
        "mesh": _below(result, "meshHeadingList", "meshHeading", "descriptorName"),
        "keywords": _below(result, "keywordList", "keyword"),
    }
    return Reference(pmid or own_id, title, abstract, metadata | plain, origin)


def _below(value: Any, *keys: str) -> list[Any]:
    """Every value at the end of a path, through any lists on the way."""
    if isinstance(value, list):
        return [found for each in value for found in _below(each, *keys)]
    if not keys:
        return [] if value is None else [value]
    return _below(value.get(keys[0]), *keys[1:]) if isinstance(value, dict) else []
