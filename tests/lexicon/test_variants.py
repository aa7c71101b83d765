import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.lexicon.variants import normal_forms
from bioner_tf.stages.linking import LinkStage

# The IUPAC codes.
CODES = dict(
    zip(
        "ARNDCQEGHILKMFPSTWYV",
        "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val".split(),  # noqa: SIM905
        strict=True,
    )
)


@pytest.mark.parametrize(
    ("name", "curie", "spellings"),
    [
        ("p.V600E", "p|SUB|V|600|E", "V600E; p.(Val600Glu); Val600-->Glu; valine 600 to glutamate"),
        ("p.R97X", "p|SUB|R|97|X", "R97*; Arg97Ter; p.Arg97stop"),
        ("c.1799T>A", "c|SUB|T|1799|A", "1799 T→A; T1799A; T to A transversion at position +1,799"),
        ("c.-251A>T", "c|SUB|A|-251|T", "-251A/T; A(−251)T"),
        ("c.35delG", "c|DEL|35|G", "35delG; c.35 del G"),
        ("c.118_119insA", "c|INS|118_119|A", "118-119insA"),
        ("p.F508del", "p|DEL|508|F", "ΔF508; deltaF508; Phe508del"),
        ("p.E177Kfs*44", "p|FS|E|177|K|44", "p.Glu177LysfsX44"),
    ],
)
def test_spellings_meet(name, curie, spellings):
    found = {normal_forms(each)[0] for each in (name, *spellings.split("; "))}
    assert found == {(f"tmvar:{curie}", name)}


@given(st.sampled_from(sorted(CODES)), st.integers(1, 9999), st.sampled_from(sorted(CODES)))
def test_one_letter_and_three_are_one(old, at, new):
    (long,) = normal_forms(f"{CODES[old]}{at}{CODES[new]}")
    assert long.name == f"p.{old}{at}{new}"
    assert normal_forms(long.name) == (long,)
    assert long in normal_forms(f"{old}{at}{new}")


@pytest.mark.parametrize("mention", ["C>T", "deletion of exon 19", "glycine to arginine", "(CAG)n"])
def test_a_vague_mention_has_none(mention):
    assert normal_forms(mention) == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{Variant V158M} is {Variant Val158Met} ({Variant RS 4680})", ["dbsnp:rs4680"] * 3),
        ("{Variant p.<i>Y67X} ({Variant rs2})", ["dbsnp:rs2"] * 2),
        ("{Variant V158M} and {Variant rs1}", ["tmvar:p|SUB|V|158|M", "dbsnp:rs1"]),
        ("{Variant A467T}, or {Variant Ala467Thr}", ["tmvar:p|SUB|A|467|T"] * 2),
    ],
)
def test_the_document_settles_what_it_can(annotated, text, expected):
    (document,) = LinkStage.of(None, False)([annotated(text)])
    assert [each.ids for each in document.entities] == [(each,) for each in expected]
