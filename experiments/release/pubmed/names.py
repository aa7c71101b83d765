"""Names from the vocabularies, to swap mentions for. They teach the model and are not shipped."""

import random
import re
from collections.abc import Iterator

from bioner_tf.core.errors import BionerError
from experiments.datasets import downloads
from experiments.datasets.annotated import table_rows

_GROUPS = {
    "human genes": ("genes_human", "genes_human_hgnc"),
    "other genes": ("genes_mouse", "genes_zebrafish", "genes_fly", "genes_yeast"),
    "chemicals": ("mesh_chemicals",),
    "rare chemicals": ("mesh_supplementary_chemicals", "chebi"),
    "diseases": ("mesh_diseases", "mesh_supplementary_diseases", "mondo"),
    "species": ("species", "mesh_organisms"),
    "cell lines": ("cellosaurus",),
}
# MeSH files proteins among its chemicals, but BioRED counts them as genes.
_PROTEIN_BRANCHES = re.compile(r"D12\.776|D08|D12\.644\.(276|360)|D23")
# The label of each group's names, and how many of them are swapped in.
_SWAPS = {
    "human genes": ("Gene", 45_000),
    "other genes": ("Gene", 8_000),
    "chemicals": ("Chemical", 20_000),
    "rare chemicals": ("Chemical", 20_000),
    "diseases": ("Disease", 25_000),
    "species": ("Species", 10_000),
    "cell lines": ("CellLine", 5_000),
}
# Unlike "Cirrhosis, Hepatic" or "similar to X (pseudogene)", such a name could stand in a sentence.
_PLAIN_NAME = re.compile(r"[\w'-]{3,}(?: [\w'-]+){0,3}")
_PROTEIN_NAME = re.compile(r"protein|ase\b|receptor|factor|antigen|peptide|RNA|gene\b", re.I)
_UNNAMED_GENE = re.compile(r"LOC\d|Gm\d|CG\d|Rik$|pseudogene|uncharacter|novel|predicted|LINC\d")


def read_names() -> dict[str, list[str]]:
    """The distinct names of each group."""
    names: dict[str, list[str]] = {group: [] for group in _GROUPS}
    for group, tables in _GROUPS.items():
        for _, name, synonyms, *rest in (row for table in tables for row in _rows(table)):
            if not (group == "chemicals" and _PROTEIN_BRANCHES.search(rest[0])):
                names[group] += [name, *filter(None, synonyms.split("|"))]
    return {group: list(dict.fromkeys(own)) for group, own in names.items()}


def names_to_swap(names: dict[str, list[str]], common: set[str]) -> list[tuple[str, str]]:
    """A sample of `names`, each with its label. `common` words are learnt where they occur."""
    chosen = []
    for group, (label, count) in _SWAPS.items():
        unfit = _PROTEIN_NAME if label == "Chemical" else _UNNAMED_GENE
        fit = [
            name
            for name in names[group]
            if _PLAIN_NAME.fullmatch(name) and not unfit.search(name) and name.lower() not in common
        ]
        if group == "rare chemicals":  # Of the longer ones, many are proteins.
            fit = [name for name in fit if name.isalpha() and name.islower()]
        sample = random.Random(group).sample(fit, min(count, len(fit)))
        if label in ("Chemical", "Disease"):  # MeSH writes its headings with capitals.
            sample = [re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), n) for n in sample]
        chosen += [(name, label) for name in sample]
    return chosen


def _rows(table: str) -> Iterator[list[str]]:
    place = f"vocabularies/{table}.tsv.gz"
    advice = "docs/data.md describes these tables"
    if (path := downloads.provided(place, advice)) is None:
        raise BionerError(f"set {downloads.DATA_VARIABLE} to a folder with {place}; {advice}")
    rows = table_rows(path)
    next(rows)
    return rows
