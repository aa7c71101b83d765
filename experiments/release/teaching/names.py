"""What the vocabularies teach: where their names occur, and names to swap mentions for."""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np

from bioner_tf.core.errors import BionerError
from bioner_tf.text.folding import fold
from experiments.datasets import downloads
from experiments.datasets.annotated import table_rows

# A teacher sees matches by these groups of tables. MeSH's proteins are split off as an eighth.
_GROUPS = {
    "human genes": ("genes_human", "genes_human_hgnc"),
    "other genes": ("genes_mouse", "genes_zebrafish", "genes_fly", "genes_yeast"),
    "chemicals": ("mesh_chemicals",),
    "rare chemicals": ("mesh_supplementary_chemicals", "chebi"),
    "diseases": ("mesh_diseases", "mesh_supplementary_diseases", "mondo"),
    "species": ("species", "mesh_organisms"),
    "cell lines": ("cellosaurus",),
}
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
_LONGEST_NAME_TOKENS = 12
_LONGEST_NAME_LETTERS = 80
_BASE = np.uint64(0x9E3779B97F4A7C15)
_FILTER_BITS = 27


def read_names() -> dict[str, list[str]]:
    """The distinct names of each group."""
    names: dict[str, list[str]] = {group: [] for group in (*_GROUPS, "proteins")}
    for group, tables in _GROUPS.items():
        for _, name, synonyms, *rest in (row for table in tables for row in _rows(table)):
            is_protein = group == "chemicals" and _PROTEIN_BRANCHES.search(rest[0])
            names["proteins" if is_protein else group] += [name, *filter(None, synonyms.split("|"))]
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


def find_matches(
    names: dict[str, list[str]], spellings: Sequence[str], tokens: np.ndarray
) -> np.ndarray:
    """For each token, bit `4 * group + role` says that it has that role in a name of that group.

    The roles are those of the tags: first, inner, last and only token. Letter case, spaces and
    punctuation are ignored, so `IL-2` matches `Il2`.

    Args:
        names: by group.
        spellings: the distinct tokens.
        tokens: the text, as places in `spellings`.
    """
    by_group = [_hashes(own)[0] for own in names.values()]
    known, places = np.unique(np.concatenate(by_group), return_inverse=True)
    bits = np.zeros(len(known), np.uint32)
    groups = np.repeat(np.arange(len(names), dtype=np.uint32), list(map(len, by_group)))
    np.bitwise_or.at(bits, places, np.uint32(1) << 4 * groups)
    # One look at this table spares most stretches the slow search.
    may_be_known = np.zeros(2**_FILTER_BITS, bool)
    may_be_known[known >> (64 - _FILTER_BITS)] = True

    hashes, shifts = (column[tokens] for column in _hashes(spellings))
    is_word = (shifts != 1) & np.array([spelling.isalnum() for spelling in spellings])[tokens]
    is_pause = np.array([spelling in ".;:" for spelling in spellings])[tokens]
    matches = np.zeros(len(tokens), np.uint32)
    starts = np.flatnonzero(is_word[: len(tokens) - _LONGEST_NAME_TOKENS])
    stretches = np.zeros(len(starts), np.uint64)
    for last in range(_LONGEST_NAME_TOKENS):
        goes_on = ~is_pause[starts + last]
        starts, stretches = starts[goes_on], stretches[goes_on]
        stretches = stretches * shifts[starts + last] + hashes[starts + last]
        tried = np.flatnonzero(may_be_known[stretches >> (64 - _FILTER_BITS)])
        places = np.searchsorted(known, stretches[tried]).clip(max=len(known) - 1)
        is_name = (known[places] == stretches[tried]) & is_word[starts[tried] + last]
        firsts, found = starts[tried[is_name]], bits[places[is_name]]
        for offset, role in enumerate([0, *[1] * (last - 1), 2] if last else [3]):
            matches[firsts + offset] |= found << np.uint32(role)
    return matches


def _hashes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A hash and a shift for each text, such that `hash(a + b) = hash(a) * shift(b) + hash(b)`."""
    letters = [re.sub("[^a-z0-9]", "", fold(text).lower()) for text in texts]
    table = np.array(letters, f"S{_LONGEST_NAME_LETTERS}").view(np.uint8).reshape(len(texts), -1)
    hashes, shifts = np.zeros(len(texts), np.uint64), np.ones(len(texts), np.uint64)
    for column in table.T:
        rows = np.flatnonzero(column)
        hashes[rows] = (hashes[rows] + column[rows]) * _BASE
        shifts[rows] *= _BASE
    return hashes, shifts


def _rows(table: str) -> Iterator[list[str]]:
    place = f"vocabularies/{table}.tsv.gz"
    advice = "docs/data.md describes these tables"
    if (path := downloads.provided(place, advice)) is None:
        raise BionerError(f"set {downloads.DATA_VARIABLE} to a folder with {place}; {advice}")
    rows = table_rows(path)
    next(rows)
    return rows
