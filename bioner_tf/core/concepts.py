"""What an entity stands for: a concept in a database, or else its own normalised text."""

from typing import TYPE_CHECKING
from urllib.parse import quote

from bioner_tf.core.markup_syntax import plain_text

if TYPE_CHECKING:  # A document links to databases in a notebook, so it imports this module.
    from bioner_tf.core.documents import Entity

# A colon marks an identifier, so a text such as "C18:1" gets the ratio sign, which looks the same.
_COLON_IN_TEXT = "\N{RATIO}"
_OBO_ONTOLOGIES = ("chebi", "cl", "doid", "go", "hp", "mondo", "uberon")
# What stands before a local identifier in the address of its page.
DATABASES = {
    "mesh": "https://meshb.nlm.nih.gov/record/ui?ui=",
    "omim": "https://omim.org/entry/",
    "ncbigene": "https://www.ncbi.nlm.nih.gov/gene/",
    "ncbitaxon": "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id=",
    "cellosaurus": "https://www.cellosaurus.org/CVCL_",
    "dbsnp": "https://www.ncbi.nlm.nih.gov/snp/",
    **{name: f"https://purl.obolibrary.org/obo/{name.upper()}_" for name in _OBO_ONTOLOGIES},
}


def concept_keys(entity: Entity) -> tuple[str, ...]:
    """What a relation may call an entity: its identifiers, or else its normalised text.

    Args:
        entity: a mention.
    """
    return entity.ids or (text_key(entity.text),)


def concept_names(entity: Entity) -> dict[str, str | None]:
    """Each of an entity's `concept_keys` with that concept's own preferred name, if it is known.

    Args:
        entity: a mention. With several identifiers, its `name` has theirs with "; " between them.
    """
    keys = concept_keys(entity)
    names = (entity.name or "").split("; ") if len(keys) > 1 else [entity.name or ""]
    if len(names) != len(keys):
        return dict.fromkeys(keys)
    return {key: name or None for key, name in zip(keys, names, strict=True)}


def text_key(text: str) -> str:
    """A mention's text in lower case, with single spaces, and with no HTML and no colon.

    Args:
        text: as the document has it.
    """
    words = plain_text(text).lower().split() or text.lower().split()
    return " ".join(words).replace(":", _COLON_IN_TEXT)


def is_identifier(key: str) -> bool:
    """Whether a concept's key has a database's prefix, as "mesh:D003920" has and no text does.

    Args:
        key: one of `concept_keys`, or a relation's end.
    """
    return ":" in key


def database_url(curie: str) -> str | None:
    """The address of a concept's page in its database, or None if we know of none.

    Args:
        curie: an identifier such as "ncbigene:7157". A text key has no address.
    """
    prefix, _, local = curie.partition(":")
    address = DATABASES.get(prefix.lower())
    return address + quote(local, safe="", errors="replace") if address and local else None
