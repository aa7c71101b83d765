"""Mentions, pairs and denials, on texts whose tokens are the words between spaces."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import Abbreviation, Document, Entity
from bioner_tf.model.readouts import TokenStates
from bioner_tf.model.relations.features import describe
from bioner_tf.model.relations.mentions import WINDOW_CONCEPTS, find_mentions
from bioner_tf.model.relations.pairs import find_pairs

LABELS = ("Chemical", "Gene")


def windows(*texts, abbreviations=(), more=()):
    """`C1` is a chemical and `G1` a gene, and a full stop ends a sentence."""
    documents, rows = [], []
    for row, text in enumerate(texts):
        named = re.finditer(r"\b[CG]\d+", text)
        entities = tuple(Entity(*m.span(), LABELS[m[0][0] == "G"], m[0]) for m in named)
        documents.append(Document(str(row), text, entities + more, abbreviations=abbreviations))
        for m in re.finditer(r"\S+", text):
            opens = not m.start() or text[m.start() - 2] == "."
            rows.append((row, *m.span(), opens, m[0].encode(), [0.0]))
    types = (np.int32, np.int32, np.int32, bool, object, np.float32)
    tokens = TokenStates(*map(np.array, zip(*rows, strict=True), types, strict=True))
    return list(find_mentions(documents, tokens, LABELS, size=10**9))


def pairs_of(*texts, **options):
    (mentions,) = windows(*texts, **options)
    return find_pairs(mentions)


def names(pairs):
    keys = dict(zip(pairs.mentions.concept, pairs.mentions.keys, strict=True))
    return [(keys[a], keys[b]) for a, b in zip(pairs.one, pairs.other, strict=True)]


WORDS = st.sampled_from(["C1", "C2", "G1", "G2", "G3", ".", ",", "and", "not", "binds", "(", ")"])
TEXTS = st.lists(WORDS, max_size=25).map(lambda words: " ".join(["G1", "C1", *words]))


@given(TEXTS)
def test_meetings_are_neighbouring_mentions_of_a_pair_in_one_sentence(text):
    pairs, words = pairs_of(text), text.lower().split()
    concepts = {word for word in words if word[-1].isdigit()}
    assert sorted(map(sorted, names(pairs))) == list(
        map(list, itertools.combinations(sorted(concepts), 2))
    )
    for number, ends in enumerate(names(pairs)):
        places = [place for place, word in enumerate(words) if word in ends]
        near = [(a, b) for a, b in itertools.pairwise(places) if words[a] != words[b]]
        together = {(a, b) for a, b in near if "." not in words[a:b]}
        own, first = pairs.pair == number, pairs.mentions.first
        met = set(zip(first[pairs.left[own]], first[pairs.right[own]], strict=True))
        assert met == (together or {min(near, key=lambda each: each[1] - each[0])})


@given(TEXTS, TEXTS, TEXTS)
def test_a_documents_features_do_not_depend_on_its_batch(before, text, after):
    first, alone, batch = (
        describe(pairs_of(*texts), len(LABELS))
        for texts in ([before], [text], [before, text, after])
    )
    for name in ("concepts", "meetings", "pairs", "concept_cues", "pair_cues"):
        start, own = len(getattr(first, name)), getattr(alone, name)
        assert np.isfinite(own).all()
        np.testing.assert_allclose(getattr(batch, name)[start : start + len(own)], own, atol=1e-6)


def test_each_item_of_a_list_is_as_near_as_the_first():
    pairs = pairs_of("C1 strongly induced G1 , G2 ( G3 ) and G4 but spared G5 .")
    gaps = dict(zip(names(pairs), pairs.gap, strict=True))
    assert [gaps["c1", f"g{n}"] for n in range(1, 6)] == [2, 2, 2, 2, 12]


def test_a_short_form_and_its_long_form_are_one_concept():
    text = "G1 ( G2 ) is known . C1 binds G2 ."
    assert len(names(pairs_of(text))) == 3
    pairs = pairs_of(text, abbreviations=(Abbreviation(short=(5, 7), long=(0, 2)),))
    assert (len(pairs.one), pairs.mentions.keys) == (1, ["g1", "g2", "c1", "g2"])


def test_a_prediction_that_repeats_a_persons_mention_counts_once():
    repeat, new = Entity(0, 2, "Gene", "C1", 0.9, ids=("a:1",)), Entity(3, 8, "Gene", "binds", 0.9)
    assert pairs_of("C1 binds G1 .", more=(repeat, new)).mentions.keys == ["c1", "binds", "g1"]


@pytest.mark.parametrize("sentence", ["C{0} binds G{0} in cells of this kind . ", "G{0} , "])
def test_the_pairs_of_a_long_text_grow_with_its_length(sentence):
    short, long = (pairs_of("".join(map(sentence.format, range(count)))) for count in (500, 2_000))
    assert len(long.one) < 4.5 * len(short.one)
    assert np.bincount(long.mentions.window).max() <= WINDOW_CONCEPTS
    assert len(set(long.mentions.keys)) >= 2_000


@pytest.mark.parametrize(
    ("text", "is_refuted"),
    [
        ("C1 was not associated with G1 .", True),
        ("There was no correlation between C1 and G1 .", True),
        ("C1 raised G2 but not G1 .", True),
        ("C2 , but not C1 , raised G1 .", True),
        ("C1 and G1 were unrelated .", True),
        ("We asked whether C1 binds G1 . C1 did not bind G1 .", True),
        ("C1 did not bind G1 in mice . In rats , C1 bound G1 .", False),
        ("C1 raised G1 but not G2 .", False),
        ("C1 , but not C2 , raised G1 .", False),
        ("C1 not only bound but raised G1 .", False),
        ("Although C2 had no effect , C1 raised G1 .", False),
        ("C2 had no effect on C1 - induced G1 .", False),
        ("C1 raised NO and increased G1 .", False),
    ],
)
def test_a_pair_is_refuted_if_it_is_only_denied(text, is_refuted):
    pairs = pairs_of(text)
    assert pairs.is_refuted()[names(pairs).index(("c1", "g1"))] == is_refuted
