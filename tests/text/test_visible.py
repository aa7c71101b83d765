import random

from bioner_tf.core.documents import Document
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.markup import without_markup
from bioner_tf.text.visible import VisibleText

PIECES = [
    "a",
    " ",
    "β",
    "<i>",
    "</I>",
    "<h4>",
    "<br/>",
    "&kappa;",
    "&#946;",
    "&#x3B2;",
    "&no;",
    "<",
]


def test_reads_markup_as_the_graph_does():
    generator = random.Random(0)
    texts = ["".join(generator.choices(PIECES, k=12)) for _ in range(200)]
    plain = without_markup(encode_texts(texts))
    starts, ends = plain.starts.numpy(), plain.ends.numpy()
    for text, expected, first in zip(texts, plain.texts.numpy(), plain.firsts.numpy(), strict=True):
        visible = VisibleText(Document("1", text))
        assert visible.text == expected.decode()
        for at, character in enumerate(visible.text):
            if character != "\n":
                span = starts[first + at], ends[first + at]
                assert visible.original(at, at + 1) == span
                assert visible.span(*span) == (at, at + 1)
