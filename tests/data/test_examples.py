import pytest

from bioner_tf.core.documents import Document, Entity, Sentence, Span
from bioner_tf.data.examples import to_sentences, trimmed

TEXT = "aa bb cc dd\nee"
TOKENS = (((0, 2), (3, 5), (6, 8), (9, 11)), ((12, 14),))


def entity(start, end, fragments=()):
    return Entity(start, end, "X", TEXT[start:end], fragments=fragments)


def test_offsets_become_token_spans():
    document = Document("d", TEXT, (entity(0, 2), entity(3, 8), entity(12, 14)), TOKENS)
    first = Sentence(("aa", "bb", "cc", "dd"), (Span(0, 1, "X"), Span(1, 3, "X")))
    assert to_sentences(document) == ([first, Sentence(("ee",), (Span(0, 1, "X"),))], [])


@pytest.mark.parametrize(
    "other",
    [entity(3, 5), entity(6, 11), entity(0, 8), entity(9, 10), entity(9, 14)],
    ids=["nested", "overlapping", "repeated", "inside a token", "across sentences"],
)
def test_what_tags_cannot_hold_is_returned(other):
    sentences, left_out = to_sentences(Document("d", TEXT, (other, entity(0, 8)), TOKENS))
    assert [sentence.spans for sentence in sentences] == [(Span(0, 3, "X"),), ()]
    assert left_out == [other]


def test_a_discontinuous_entity_does_not_displace_others():
    broken = entity(0, 8, ((0, 2), (6, 8)))
    sentences, left_out = to_sentences(Document("d", TEXT, (broken, entity(3, 8)), TOKENS))
    assert (sentences[0].spans, left_out) == ((Span(1, 3, "X"),), [broken])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([(17, 22)], [(18, 21)]),
        ([(0, 4), (5, 13)], [(0, 13)]),
        ([(0, 5), (5, 14), (17, 21)], [(0, 13), (18, 21)]),
        ([(0, 13), (5, 8)], [(0, 13)]),
        ([(13, 14)], [(13, 14)]),
    ],
)
def test_white_space_neither_ends_nor_splits_an_entity(given, expected):
    def document(pieces):
        text, start, end = "IL-2\nreceptor and p53 bind", pieces[0][0], max(b for _, b in pieces)
        fragments = tuple(pieces) if len(pieces) > 1 else ()
        return Document("d", text, (Entity(start, end, "X", text[start:end], None, fragments),))

    assert trimmed(document(given)) == document(expected)
