from bioner_tf.core.documents import Sentence, Span
from experiments.paper.diagnose import by_coverage, well_formed


def test_only_whole_entities_survive_dropping():
    tags = ["I-a", "E-a", "S-a", "B-a", "O", "B-b", "I-b", "E-b", "B-a", "E-b"]
    assert well_formed(tags) == [Span(2, 3, "a"), Span(5, 8, "b")]


def test_one_unknown_word_moves_an_entity_to_the_other_side():
    sentence = Sentence(("T", "cells", "bind", "Zp3"), (Span(0, 2, "a"), Span(3, 4, "b")))
    found = by_coverage([sentence], [[Span(0, 2, "a"), Span(2, 4, "b")]], {"T", "cells", "bind"})
    assert {key: (part["gold"], part["f1"]) for key, part in found.items()} == {
        "known_words": (1, 1),
        "unknown_word": (1, 0),
    }
