"""Identifiers of concepts: between NCBI's spellings and CURIEs such as `mesh:D003920`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bioner_tf.core.concepts import is_identifier
from bioner_tf.core.documents import Document
from bioner_tf.core.labels import BIORED_LABELS, NCBI_DISEASE_LABELS, pubmed_label

_NONE = ("", "-", "-1", "None")
_SEPARATOR = re.compile(r"[,;|+]")
# GNormPlus adds a gene's species, as in `18024(Tax:10090)`.
_SPECIES_NOTE = re.compile(r"\(tax:\d*\)", re.I)
# tmVar spells a variant out, as in `p|SUB|V|600|E`, so most separators may be part of it.
_VARIANT = r"(?:tmVar:)?[a-z]?\|[a-z]{2}"
_VARIANT_FIELD = re.compile(rf"{_VARIANT}|HGVS:|RS#:", re.I)
_VARIANT_SEPARATOR = re.compile(rf";|,(?={_VARIANT}|rs\d)", re.I)
# These fields say where a variant lies or what it causes, and are not its own identifiers.
_VARIANT_CONTEXT = re.compile(r"(?:Corresponding)?(?:Gene|Species|Disease|VariantGroup):")
_VARIANT_PREFIXES = ("tmvar:", "hgvs:", "caid:")
_BY_SHAPE = {
    "mesh": re.compile(r"([CD]\d{6}(?:\d{3})?)"),
    "omim": re.compile(r"OMIM_(\d+)"),
    "dbsnp": re.compile(r"(rs\d+)"),
    "cellosaurus": re.compile(r"CVCL_(\w{4})"),
    "tmvar": re.compile(rf"(?!tmVar:)({_VARIANT}.*)", re.I),
}
_PREFIXED = re.compile(r"([A-Za-z][\w.# ]*):(?!//)(.+)")
_ALIASES = {
    **dict.fromkeys(("gene", "geneid", "entrez", "ncbi gene"), "ncbigene"),
    **dict.fromkeys(("tax", "taxonomy", "ncbi taxonomy", "ncbitaxonomyid"), "ncbitaxon"),
    "cvcl": "cellosaurus",
    "ca#": "caid",
}
_SPELLED_PREFIXES = {
    "ncbigene": "NCBIGene",
    "ncbitaxon": "NCBITaxon",
    "tmvar": "tmVar",
    "caid": "CA#",
}
# A bare number is a gene or a species, as the mention's label says.
_NUMBERED_LABELS = {
    **dict.fromkeys(("gene", "familyname", "domainmotif"), "ncbigene"),
    **dict.fromkeys(("species", "strain", "genus", "cellline"), "ncbitaxon"),
}
# Marks a relation's end that is a text, where it would otherwise read as an identifier.
_TEXT_PREFIX = "TEXT:"


class Spelling(NamedTuple):
    """How a family of NCBI's files writes identifiers.

    Args:
        is_bare: whether MeSH's are `D003920`, and not `MESH:D003920`.
        separator: what stands between two identifiers of one mention.
        none: what a mention without an identifier has.
    """

    is_bare: bool = False
    separator: str = ","
    none: str = "-"


def spelling_of(document: Document) -> Spelling:
    """That of BioRED, BC5CDR or NCBI-disease for a document with their labels, else PubTator 3's.

    Args:
        document: the document to write.
    """
    labels = {entity.label for entity in document.entities}
    if labels & BIORED_LABELS.keys():
        return Spelling(is_bare=True)
    if labels & NCBI_DISEASE_LABELS or any(each.label == "CID" for each in document.relations):
        return Spelling(is_bare=True, separator="|", none="-1")
    return Spelling()


def read_ids(column: str, label: str = "") -> tuple[str, ...]:
    """The identifiers in a mention's column. One of no known kind stays as it is spelled.

    Args:
        column: such as "D006470|D003556", "7157,7158" or "-".
        label: the mention's label.
    """
    if _VARIANT_FIELD.match(column) or ";VariantGroup:" in column or ";HGVS:" in column:
        fields = (each.strip() for each in _VARIANT_SEPARATOR.split(column))
        ids = [read_id(each) for each in fields if not _VARIANT_CONTEXT.match(each)]
        ids.sort(key=lambda each: not each.startswith("dbsnp:"))  # Relations name this one.
    else:
        ids = [read_id(each, label) for each in _SEPARATOR.split(_SPECIES_NOTE.sub("", column))]
    return tuple(dict.fromkeys(filter(None, ids)))


def says_more(column: str) -> bool:
    """Whether a column holds more than `read_ids` takes from it.

    Args:
        column: a mention's identifiers, as the file spells them.
    """
    has_context = any(map(_VARIANT_CONTEXT.match, column.split(";")[1:]))
    return has_context or bool(_SPECIES_NOTE.search(column))


def read_id(spelled: str, label: str = "") -> str:
    """One identifier as a CURIE, or "" for a mark that means none.

    Args:
        spelled: such as "MESH:D003920", "CVCL_0030" or "7157".
        label: the mention's label.
    """
    if (spelled := spelled.strip()) in _NONE:
        return ""
    if spelled.isdecimal() and (prefix := _NUMBERED_LABELS.get(pubmed_label(label).lower())):
        return f"{prefix}:{spelled}"
    for prefix, shape in _BY_SHAPE.items():
        if found := shape.fullmatch(spelled):
            return f"{prefix}:{found[1]}"
    if not (found := _PREFIXED.fullmatch(spelled)):
        return spelled
    prefix, local = found[1].lower(), found[2]
    if prefix == "rs#":
        return f"dbsnp:rs{local}"
    prefix = _ALIASES.get(prefix, prefix)
    return f"{prefix}:{local.removeprefix('CVCL_') if prefix == 'cellosaurus' else local}"


def spell_ids(ids: Iterable[str], label: str, spelling: Spelling) -> str:
    """A mention's column.

    Args:
        ids: its identifiers. An empty one is written as the mark for none.
        label: its label.
        spelling: the document's.
    """
    ids = list(ids) or [""]
    if len(ids) > 1 and any(each.startswith(_VARIANT_PREFIXES) for each in ids):
        return ";".join(_with_prefix(each) for each in ids)
    return spelling.separator.join(spell_id(each, label, spelling) for each in ids)


def spell_id(curie: str, label: str, spelling: Spelling) -> str:
    """One identifier, without its prefix where NCBI omits it and it can be read back.

    Args:
        curie: the identifier.
        label: the label of a mention that has it.
        spelling: the document's.
    """
    prefix, _, local = curie.partition(":")
    short = f"CVCL_{local}" if prefix == "cellosaurus" else local
    may_be_short = spelling.is_bare or prefix not in ("mesh", "tmvar")
    if may_be_short and local and read_id(short, label) == curie:
        return short
    return _with_prefix(curie) or spelling.none


def _with_prefix(curie: str) -> str:
    if not (found := _PREFIXED.fullmatch(curie)):
        return curie
    prefix, local = found.groups()
    if prefix == "dbsnp" and local.startswith("rs"):
        return f"RS#:{local.removeprefix('rs')}"
    return f"{_SPELLED_PREFIXES.get(prefix, prefix.upper())}:{local}"


class RelationEnds:
    """Reads and spells the ends of a document's relations, which have no label of their own.

    Args:
        mentions: the label and the identifiers of each of the document's mentions.
    """

    def __init__(self, mentions: Iterable[tuple[str, Iterable[str]]]) -> None:
        self._labels = {curie: label for label, ids in mentions for curie in ids}

    def read(self, spelled: str, label: str = "") -> str:
        """The identifier that an end names.

        Args:
            spelled: the end as the file has it.
            label: its type, where the file gives one.
        """
        spelled = spelled.strip()
        if spelled.startswith(_TEXT_PREFIX):
            return spelled.removeprefix(_TEXT_PREFIX)
        if spelled.isdecimal() and not label:
            known = (f"{prefix}:{spelled}" for prefix in ("ncbigene", "ncbitaxon"))
            return next((each for each in known if each in self._labels), spelled)
        if _VARIANT_FIELD.match(spelled):
            return next(iter(read_ids(spelled)), spelled)
        return read_id(spelled, label) or spelled

    def spell(self, end: str, spelling: Spelling) -> str:
        """An end as NCBI writes it.

        Args:
            end: an identifier, or the text of an entity that has none.
            spelling: the document's.
        """
        if not is_identifier(end):
            is_plain = (
                end and self.read(end) == end and (end in self._labels or not end.isdecimal())
            )
            return end if is_plain else _TEXT_PREFIX + end
        spelled = spell_id(end, self._labels.get(end, ""), spelling)
        return spelled if self.read(spelled) == end else _with_prefix(end)
