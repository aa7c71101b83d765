import hashlib
import json
import unicodedata

from bioner_tf.text.folding import folds
from bioner_tf.text.tokenizer import _character_classes
from bioner_tf.text.unicode import TABLE_SIZE, Kind, kinds


def test_the_tables_are_those_that_released_models_had_on_python_3_11():
    assert hashlib.sha256(_character_classes("").tobytes()).hexdigest()[:16] == "08b4b46530b69b11"
    assert hashlib.sha256(json.dumps(folds()).encode()).hexdigest()[:16] == "3ba06c5dd81a560f"


def test_a_character_that_a_later_unicode_adds_is_not_folded(monkeypatch):
    """U+209D is unassigned in Unicode 14, among the subscript letters."""
    normalize = unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: normalize(form, text.replace("\u209d", "w"))
    )
    assert (len(kinds()), kinds()[0x209D]) == (TABLE_SIZE, Kind.UNASSIGNED)
    assert folds.__wrapped__() == {
        point: text for point, text in folds().items() if point != 0x209D
    }
