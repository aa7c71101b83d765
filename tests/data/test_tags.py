import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import Span
from bioner_tf.data.tags import iobes_tags, may_follow, parse_tag, spans_to_tags, tags_to_spans


@pytest.mark.parametrize(
    "tags",
    ["I-X I-X B-X O I-Y", "B-X I-X B-X O B-Y", "B-X E-X S-X O S-Y", "B-X L-X U-X O U-Y"],
    ids=["IOB1", "IOB2", "IOBES", "BILOU"],
)
def test_every_scheme_gives_the_same_spans(tags):
    assert tags_to_spans(tags.split()) == (Span(0, 2, "X"), Span(2, 3, "X"), Span(4, 5, "Y"))


def test_ill_formed_tags_open_new_spans():
    assert tags_to_spans(["B-X", "I-Y", "E-Y", "E-Y"]) == ((0, 1, "X"), (1, 3, "Y"), (3, 4, "Y"))


def test_a_label_may_hold_a_hyphen():
    assert parse_tag("B-cell-line") == ("B", "cell-line")


@pytest.mark.parametrize("tag", ["", "B", "B-", "protein", "X-protein"])
def test_other_shapes_are_refused(tag):
    with pytest.raises(ValueError, match="is not a tag"):
        parse_tag(tag)


@given(st.lists(st.sampled_from(iobes_tags(["X", "Y"]))), st.sampled_from(["iob2", "iobes"]))
def test_spans_survive_both_schemes(tags, scheme):
    spans = tags_to_spans(tags)
    assert tags_to_spans(spans_to_tags(spans, len(tags), scheme)) == spans


def test_the_legal_paths_are_exactly_the_well_formed_ones():
    for tags in itertools.product(iobes_tags(["X", "Y"]), repeat=3):
        legal = all(may_follow(*pair) for pair in itertools.pairwise(["O", *tags, "O"]))
        assert legal == (spans_to_tags(tags_to_spans(tags), 3, "iobes") == list(tags))
