"""The standard vocabularies: from their publishers, or from the tables that BIONER_DATA holds."""

import datetime
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.files.downloads import DownloadError, download
from bioner_tf.files.places import DATA_VARIABLE, cache_folder, data_folder
from bioner_tf.lexicon.sources.reading import Source

_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh"
_GENES = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
ADDRESSES = (
    f"{_MESH}/desc{{year}}.gz",
    f"{_MESH}/supp{{year}}.gz",
    "https://purl.obolibrary.org/obo/mondo.obo",
    f"{_GENES}/Mammalia/Homo_sapiens.gene_info.gz",
    f"{_GENES}/Mammalia/Mus_musculus.gene_info.gz",
    f"{_GENES}/Mammalia/Rattus_norvegicus.gene_info.gz",
    f"{_GENES}/Non-mammalian_vertebrates/Danio_rerio.gene_info.gz",
    f"{_GENES}/Invertebrates/Drosophila_melanogaster.gene_info.gz",
    f"{_GENES}/Invertebrates/Caenorhabditis_elegans.gene_info.gz",
    f"{_GENES}/Fungi/Saccharomyces_cerevisiae.gene_info.gz",
    "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/taxdump.tar.gz",
    "https://ftp.expasy.org/databases/cellosaurus/cellosaurus.txt",
)
# The tables below $BIONER_DATA/vocabularies, by label.
_TABLES = {
    "Disease": ("mesh_diseases", "mesh_supplementary_diseases", "mondo"),
    "Chemical": ("mesh_chemicals", "mesh_supplementary_chemicals", "chebi"),
    "Gene": tuple(
        f"genes_{each}" for each in ("human", "mouse", "zebrafish", "fly", "yeast", "human_hgnc")
    ),
    "Species": ("species", "mesh_organisms"),
    "CellLine": ("cellosaurus",),
}
_LENDING_TABLES = ("mondo", "chebi", "genes_human_hgnc", "mesh_organisms")


def standard_sources() -> Iterator[Source]:
    """Yield the files of the standard lexicon. Whoever sets BIONER_DATA gets no downloads."""
    if folder := data_folder():
        yield from _provided(folder / "vocabularies")
    else:
        yield from (Source(_downloaded(address)) for address in ADDRESSES)


def _provided(folder: Path) -> Iterator[Source]:
    for label, names in _TABLES.items():
        for name in names:
            if not (path := folder / f"{name}.tsv.gz").is_file():
                remedy = f"unset {DATA_VARIABLE} to download the publishers' files"
                raise BionerError(f"no such file; put it there, or {remedy}", path)
            yield Source(path, label, lends=name in _LENDING_TABLES)


def _downloaded(address: str) -> Path:
    # MeSH's folder holds one year's edition, and the change is not on New Year's Day.
    today = datetime.date.today().year
    urls = list(dict.fromkeys(address.format(year=year) for year in (today + 1, today, today - 1)))
    while True:
        url = urls.pop(0)
        path = cache_folder() / "vocabularies" / url.rpartition("/")[2]
        try:
            return download(url, path, refresh=True)
        except DownloadError as error:
            if not (urls and error.status == HTTPStatus.NOT_FOUND):
                remedy = "run this again to go on, or fetch the files yourself and name them"
                raise BionerError(f"{error.cause}; {remedy}", url) from None
