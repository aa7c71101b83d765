import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import Document, Passage
from bioner_tf.core.errors import BionerError
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS
from bioner_tf.text.tokenizer import MAX_SENTENCE_TOKENS, Tokenizer, tokenize_documents

AWKWARD = st.text("aB1 .-(\n\r\u200c\u0301\u00a0κ😀\ud800\0", max_size=30) | st.text(max_size=20)


def split(*texts, joiners=""):
    """Each text's sentences, with `|` between tokens."""
    documents = tokenize_documents([Document("", text) for text in texts], joiners)
    return [["|".join(d.text[a:b] for a, b in s) for s in d.sentences] for d in documents]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("IL-2-induced p50/p65", "IL|-|2|-|induced|p50|/|p65"),
        ("NF-κB, IL‑2 and CD4⁺", "NF|-|κB|,|IL|‑|2|and|CD4|⁺"),
        ("a\u00a0b\u200bc\td e\0f\r\n", "a|b|c|d|e|f"),
        ("Sjo\u0308gren pro\u00adtein", "Sjo\u0308gren|pro\u00adtein"),
        ("\ufeff❤\ufe0f😀 \u200cIL", "❤\ufe0f|😀|IL"),
        ("V˙O2 at 37˚C", "V|O2|at|37|C"),
        ("Ca²⁺ 白细胞 \U00020bb7", "Ca²|⁺|白细胞|\U00020bb7"),
    ],
)
def test_tokens(text, tokens):
    assert split(text) == [[tokens]]


def test_joiners_stay_inside_words_only():
    assert split("IL-2-induced -3 a--b c-", "d", joiners="-") == [
        ["IL-2-induced|-|3|a|-|-|b|c|-"],
        ["d"],
    ]


def test_a_full_stop_that_joins_still_ends_a_sentence():
    assert split("At 0.5 mM. It ends.", joiners=".") == [["At|0.5|mM|.", "It|ends|."]]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It binds NF-kappa B.", "The rest does not."],
        ["It rose.", "p53 fell!", "mRNA too?", "c-myc did.", "(None did.)", "5 did."],
        ["Cytokines, e.g. IL-2 (Smith et al. 1999, Fig. 2), at 0.5 mM vs. PBS in E. coli."],
        ["A line that was\nwrapped by\r\nAn editor."],
        ["Smith et\nal. 1999 and Li et\u00a0al. 2001 grew spp. in\u00a0vitro. in\u00a0vivo too."],
        ["It binds.\u200e", "So does this\uff0e", "And this."],
        ["He said “stop.”", "Then it stopped."],
    ],
)
def test_sentences(sentences):
    assert split(" ".join(sentences))[0] == [one for s in split(*sentences) for one in s]
    assert len(split(" ".join(sentences))[0]) == len(sentences)


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\r\r", "\n \t\n"])
def test_a_blank_line_ends_a_sentence(gap):
    assert split(f"Title{gap}body") == [["Title", "body"]]


def test_blank_texts_have_no_sentences():
    assert split("", " \n", "a", "\u200c") == [[], [], ["a"], []]
    assert split("") == [[]]


@pytest.mark.parametrize("count", [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS + 1, 385, 5000])
def test_an_endless_sentence_is_cut_into_windows_and_nothing_is_lost(count):
    (windows,) = split("w " * count)
    sizes = [window.count("w") for window in windows]
    assert sum(sizes) == count
    assert max(sizes) <= MAX_SENTENCE_TOKENS
    assert (len(sizes) == 1) == (count <= MAX_SENTENCE_TOKENS)


def test_windows_end_at_commas_where_there_are_some():
    (windows,) = split("tumor necrosis factor in T cells, " * 200)
    assert len(windows) > 5
    assert all(window.endswith("cells|,") for window in windows)


@pytest.fixture(scope="module")
def sentences():
    return tf.function(Tokenizer("-").sentences, input_signature=[tf.TensorSpec([None], tf.string)])


@given(st.lists(AWKWARD, max_size=4))
def test_offsets_index_each_text_whatever_its_neighbours(sentences, texts):
    tokens, lengths = tf.nest.map_structure(
        lambda column: column.numpy().tolist(), sentences(encode_texts(texts))
    )
    assert sum(lengths) == len(tokens.strings)
    assert 0 not in lengths
    for string, row, start, end in zip(*tokens, strict=True):
        piece = texts[row][start:end][:MAX_TOKEN_CHARACTERS]
        assert len(string.decode()) == len(piece) > 0
        assert not any(character.isspace() for character in piece)
    alone = [sentences(encode_texts([text])) for text in texts]
    assert lengths == [n for _, own in alone for n in own.numpy()]
    assert tokens.starts == [start for own, _ in alone for start in own.starts.numpy()]
    covered = {(r, i) for _, r, a, b in zip(*tokens, strict=True) for i in range(a, b)}
    assert covered >= {(r, i) for r, t in enumerate(texts) for i, c in enumerate(t) if c.isalnum()}


def test_characters_are_cut_as_unicode_14_has_them():
    """A Cyrillic letter, a Kawi digit and a combining sign that came with later versions."""
    assert split("a\u1c89b a\U00011f50b a\u0cf3b") == [["a|\u1c89|b|a|\U00011f50|b|a|\u0cf3|b"]]


def test_no_sentence_runs_out_of_its_passage():
    text = "In human monocytes B cells grew. Between Cell"
    passages = (Passage(0, 18), Passage(19, 32), Passage(41, 45))
    given = Document("", "a b", sentences=(((0, 3),),))
    _, same, cut = tokenize_documents(
        [Document("", "x"), given, Document("", text, passages=passages)]
    )
    assert same == given
    sentences = [text[s[0][0] : s[-1][1]] for s in cut.sentences]
    assert sentences == ["In human monocytes", "B cells grew.", "Between", "Cell"]


def test_documents_before_a_fault_are_not_lost():
    def documents():
        yield Document("1", "IL-2 binds.")
        raise BionerError("a bad record")

    tokenised = tokenize_documents(documents())
    assert next(tokenised).id == "1"
    with pytest.raises(BionerError, match="a bad record"):
        next(tokenised)
