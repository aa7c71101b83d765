import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.data.alignment import align
from bioner_tf.data.scoring import Counts, score

GOLD = "-DOCSTART- O\n\nIL-2\tB-X\n.\tO\n\np50\tB-X\n"


@pytest.mark.parametrize(
    "predicted",
    [
        "IL-2 S-X\n. O\n\np50 O\n",
        "7|t|IL-2.\n7|a|p50\n7\t0\t4\tIL-2\tX\n",
        '{"text": " IL-2.\\n\\np50", "entities": [{"start": 1, "end": 5, "label": "X"}]}',
    ],
)
def test_formats_and_document_borders_may_differ(read, predicted):
    assert score([align(read(GOLD), read(predicted))]).overall == Counts(2, 1, 1, 1, 1)


def test_documents_with_the_same_ids_may_come_in_any_order(read):
    first, second = "1|t|a\n1\t0\t1\ta\tX\n\n", "2|t|bc\n2\t0\t2\tbc\tX\n\n"
    assert score([align(read(first + second), read(second + first))]).overall.exact == 2


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("IL-2\tO\n.\tO\n\np65\tO\n", "pred:4: 'p65', where gold:6 has 'p50'"),
        ("IL\tO\n-2\tO\n.\tO\n\np50\tO\n", "pred:1: 'IL', where gold:3 has 'IL-2'"),
        ("IL-2\tO\n.\tO\n", "gold:6: the other file ends before 'p50'"),
        (GOLD + "more\tO\n", "pred:7: the other file ends before 'more'"),
        ('{"text": "IL-2."}\n{"text": "p65"}', "pred:2: '65', where gold:6 has '50'"),
        ('{"text": "IL-2."}', "gold:6: the other file ends before 'p50'"),
    ],
)
def test_a_difference_is_an_error_with_its_line(read, predicted, message):
    with pytest.raises(BionerError, match=message):
        align(read(GOLD, "gold"), read(predicted, "pred"))
