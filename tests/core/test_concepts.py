import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.concepts import concept_keys, database_url, is_identifier, text_key
from bioner_tf.core.documents import Entity


def test_an_entity_goes_by_its_identifiers_or_else_by_its_text():
    assert concept_keys(Entity(0, 3, "Gene", "p53", ids=("a:1", "a:2"))) == ("a:1", "a:2")
    assert concept_keys(Entity(0, 9, "Gene", "Heat\n  Shock")) == ("heat shock",)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Zq-&Delta;<sub>1", "zq-δ1"),
        ("c.1G&gt;A&#58;", "c.1g>a\N{RATIO}"),
        ("Foxp3<tm1> &#xD800;", "foxp3<tm1> \N{REPLACEMENT CHARACTER}"),
        ("<I>", "<i>"),
    ],
)
def test_html_is_no_part_of_a_texts_key(text, key):
    assert text_key(text) == key


@given(st.text() | st.sampled_from(["mesh:D003920", "C18:1"]))
def test_no_text_passes_for_an_identifier(text):
    key = text_key(text)
    assert (is_identifier(key), database_url(key), text_key(key)) == (False, None, key)


@pytest.mark.parametrize(
    ("curie", "address"),
    [
        ("ncbigene:7157", "https://www.ncbi.nlm.nih.gov/gene/7157"),
        ("cellosaurus:0030", "https://www.cellosaurus.org/CVCL_0030"),
        ("mondo:0005015", "https://purl.obolibrary.org/obo/MONDO_0005015"),
        ('omim:1/../"x', "https://omim.org/entry/1%2F..%2F%22x"),
        ("javascript:alert(1)", None),
        ("mesh:", None),
    ],
)
def test_addresses(curie, address):
    assert database_url(curie) == address
