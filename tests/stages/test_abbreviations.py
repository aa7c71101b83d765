import os
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioner_tf.core.documents import Abbreviation, Document, Passage
from bioner_tf.stages.abbreviations import find_abbreviations, long_forms


def found(text, **fields):
    [document] = find_abbreviations([Document("1", text, **fields)])
    return [(text[slice(*a.short)], text[slice(*a.long)]) for a in document.abbreviations]


# The long form is between the bars.
@pytest.mark.parametrize(
    ("marked", "short"),
    [
        ("Patients with |long QT syndrome| (LQTS) faint.", "LQTS"),
        ("Its risk rose (|odds ratio| [OR], 1.4).", "OR"),
        ("We stained for PLK (|polo-like kinase|) in mice.", "PLK"),
        ("It needs ZRB1 (for |zinc ribbon binder 1|) too.", "ZRB1"),
        ("We gave |nerve growth factor| (NGF; 5 ng/ml) daily.", "NGF"),
        ("We gave |nerve growth factor| (NGF, Sigma) daily.", "NGF"),
        ("We used scans (|magnetic resonance imaging|, MRI) here.", "MRI"),
        ("We used scans (MRI; |magnetic resonance imaging|) here.", "MRI"),
        ("We typed nine |single nucleotide polymorphisms| (SNPs) there.", "SNPs"),
        ("Rats ate |di(2-ethylhexyl) phthalate| (DEHP) daily.", "DEHP"),
        ("Rats ate |benzo[a]pyrene| (B[a]P) daily.", "B[a]P"),
        (
            "Levels of |phosphatidylinositol 3,4,5-trisphosphate| (PtdIns(3,4,5)P3) fell.",
            "PtdIns(3,4,5)P3",
        ),
        ("Levels of |tumour necrosis factor alpha| (TNF-α) rose.", "TNF-α"),
        ("Levels of |α-melanocyte stimulating hormone| (alpha-MSH) rose.", "alpha-MSH"),
        ("It binds |histone deacetylase| (HDAC) weakly.", "HDAC"),
        ("It lowers the |quality of sleep| (QoS) too.", "QoS"),
        ("It binds the |type 2 widget receptor| (WR2) weakly.", "WR2"),
        ("We built a |three-dimensional| (3D) model.", "3D"),
        ("Cases of |coronavirus disease 2019| (COVID-19) rose.", "COVID-19"),
        ("WE GAVE |DIHYDROTESTOSTERONE| (DHT) TO RATS.", "DHT"),
        ("we gave |nerve growth factor| (ngf) to rats.", "ngf"),
        ("We gave |nerve growth\r\nfactor| (NGF) to rats.", "NGF"),
        ("We gave |nerve growth factor|\u00a0( NGF ) to rats.", "NGF"),
        ("We gave |nerve growth factor| (\r\nNGF) to rats.", "NGF"),
        ("We used scans (|magnetic resonance imaging|,\r\nMRI) here.", "MRI"),
        ("It is |multidrug-resistant tuberculosis| (MDR\u00a0TB) too.", "MDR\u00a0TB"),
        ("<h4>Aim</h4><i>|Forkhead box</i> P3| (<i>FOXP3</i>) is read.", "FOXP3"),
        ("It needs |nuclear factor &kappa;B| (NF-&kappa;B) too.", "NF-&kappa;B"),
        ("It needs |transforming growth factor &#946;| (TGF-&beta;) too.", "TGF-&beta;"),
    ],
)
def test_finds_a_definition(marked, short):
    assert found(marked.replace("|", "")) == [(short, marked.split("|")[1])]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "()[](",
        "It fell in most patients (P < 0.05) by a third (n = 12).",
        "It fell in some patients (e.g., the old) and in mice (Fig. 2).",
        "We gave two drugs, respectively. (R)-baclofen worked.",
        "We saw nerve growth. Factor (NGF) is unrelated.",
        "We saw nerve growth<h4>factor (NGF)</h4>",
        "See ToolBox (https://example.org/toolbox) for more.",
    ],
)
def test_finds_nothing_in_other_brackets(text):
    assert found(text) == []


def test_a_long_form_may_hold_an_earlier_definition():
    assert found("We blocked nitric oxide (NO) synthase (NOS) in rats.") == [
        ("NO", "nitric oxide"),
        ("NOS", "nitric oxide (NO) synthase"),
    ]


@pytest.mark.parametrize("border", [6, 20, 22])
def test_no_definition_leaves_its_passage(border):
    text = "Nerve growth factor (NGF)"
    assert found(text) == [("NGF", "Nerve growth factor")]
    assert found(text, passages=(Passage(0, border), Passage(border, len(text)))) == []


def test_replaces_what_the_document_had():
    assert found("No brackets.", abbreviations=(Abbreviation((0, 2), (3, 11)),)) == []


def test_long_forms_know_the_other_number_and_the_first_definition():
    text = "dendritic cells (DCs), hazard ratio (HR), heart rate (HR)"
    [document] = find_abbreviations([Document("1", text)])
    assert {short: text[slice(*long)] for short, long in long_forms(document).items()} == {
        "DCs": "dendritic cells",
        "DC": "dendritic cells",
        "HR": "hazard ratio",
        "HRs": "hazard ratio",
    }


PIECES = [
    *"()[]  -,;.'\n1AβİßΣﬁ²\u0301\u200b\ud800",
    " (AB)",
    " (A)",
    "a b",
    "alpha ",
    "<i>",
    "&beta;",
]
PIECES += ["&#9999999;", "<p>", "dibromide", "AB", " (Ab-1s, ", "two ", " (a big one)"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_two_forms_that_lie_apart(text):
    [document] = find_abbreviations([Document("1", text)])
    for each in document.abbreviations:
        (a, b), (c, d) = sorted([each.short, each.long])
        assert 0 <= a < b <= c < d <= len(text)


@pytest.mark.parametrize("unit", ["(", "a b (AB) ", "a a (AAAA1) ", "(ab ", "<i>x (X)", "[a(b)"])
def test_time_is_linear(unit):
    def seconds(count):
        start = time.process_time()
        found(unit * count)
        return time.process_time() - start

    assert seconds(1000) < 30 * seconds(100) + 0.05


def test_neither_stage_loads_tensorflow():
    code = "import sys, bioner_tf.stages.consistency; assert 'tensorflow' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif("BIONER_DATA" not in os.environ, reason="needs the MEDSTRACT corpus")
def test_scores_well_on_a_corpus_that_it_learnt_from():
    from bioner_tf.data.concept_scoring import score_abbreviations
    from experiments.release.abbreviation_examples import corpus

    gold = corpus("medstract")
    assert score_abbreviations(list(zip(gold, find_abbreviations(gold), strict=True))).f1 > 0.93
