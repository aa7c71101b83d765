import random
import textwrap

import pytest

from bioner_tf.core.documents import Document
from bioner_tf.text.tokenizer import tokenize_documents

SENTENCES = [
    "Expression of the IL-2 gene in activated human T lymphocytes depends on NF-kappa B, AP-1 "
    "and several other transcription factors (Fig. 2).",
    "In Jurkat cells, TNF-alpha raised the binding of p50 to the HIV-1 LTR, and IL-2 mRNA "
    "accumulated within 2 hours.",
    "Monocytes that lacked p65 did not respond.",
    "We conclude that protein kinase C controls GATA-3 in CD4 T cells but not in B cells.",
]
PROSE = " ".join(SENTENCES)
LAYOUTS = [
    ["Role of IL-2", "T cells make IL-4", "CD28", "CD4", "GATA-3", "STAT5"],
    ["insulin", "tumor necrosis factor alpha", "inhibitor of kappa B kinase", "interleukin 2"],
    ["We measured these proteins.", "CD4", "tumor necrosis factor alpha", "interleukin 2"],
    ["A study of human monocytes", "B cells were cultured."],
    ["- NF-kappa B and", "- the IL-2 receptor, which T cells make when they\n  grow", "- CD4"],
    ["Methods", textwrap.fill(SENTENCES[0], 60), "Results in T cells", SENTENCES[1]],
    [SENTENCES[3].rstrip("."), textwrap.fill(SENTENCES[0], 50)],
    [sentence.rstrip(".") for sentence in SENTENCES],
    SENTENCES,
]


def sentences_of(texts):
    documents = tokenize_documents(Document("", text) for text in texts)
    return [[d.text[s[0][0] : s[-1][1]] for s in d.sentences] for d in documents]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n  "])
@pytest.mark.parametrize("parts", LAYOUTS)
def test_headings_lists_and_a_sentence_a_line_read_as_they_look(parts, line_end):
    parts = [part.replace("\n", line_end) for part in parts]
    assert sentences_of([line_end.join(parts)]) == [parts]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n      "])
def test_wrapped_prose_reads_as_if_it_were_on_one_line(line_end):
    texts = [
        line_end.join(textwrap.wrap(PROSE, width, break_on_hyphens=False))
        for width in range(20, 200)
    ]
    for found in sentences_of(texts):
        assert [" ".join(sentence.split()) for sentence in found] == SENTENCES


def test_a_text_is_read_alike_in_any_batch():
    choose = random.Random(0)
    lines = [line for parts in LAYOUTS for line in parts] + textwrap.wrap(PROSE, 40) + [""]
    texts = ["\n".join(choose.choices(lines, k=choose.randrange(6))) for _ in range(40)]
    assert sentences_of(texts) == [sentences_of([text])[0] for text in texts]
