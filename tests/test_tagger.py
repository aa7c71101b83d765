import copy
import itertools
import multiprocessing
import pickle
import shutil
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf import BionerError, Document, Passage, Tagger
from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS
from bioner_tf.data.formats import read_inputs
from bioner_tf.model import graph
from bioner_tf.stages.chain import Chain
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.plan import Plan
from bioner_tf.text import batching

SENTENCE = "We found NF-kappaB in resting T cells."
PIECES = [SENTENCE, "IL-2 binds p50.", " ", "\r\n", "😀", "\u200c", "\ud800", "κ", "-", "x" * 200]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@pytest.fixture(scope="module")
def tagger(trained_folder):
    return Tagger.load(trained_folder)


def mentions(document):
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def named(tagger, text):
    (document,) = tagger.tag([text])
    assert all(text[e.start : e.end] == e.text for e in document.entities)
    return [(entity.text, entity.label) for entity in document.entities]


def test_it_finds_what_it_learnt(tagger):
    (document,) = tagger.tag([SENTENCE])
    assert (document.id, document.text) == ("1", SENTENCE)
    assert mentions(document) == [(9, 18, "protein"), (30, 37, "cell_type")]
    assert all(0.5 < entity.score <= 1 for entity in document.entities)
    assert list(tagger.tag(SENTENCE)) == [document]


def test_given_tokens_are_followed(tagger, corpus_file):
    gold = list(read_inputs(corpus_file))
    assert list(map(mentions, tagger.tag(gold))) == list(map(mentions, gold))
    text = "p50 binds CD4."
    (found,) = tagger.tag(Document("d", text, sentences=(((0, 3), (4, 9), (10, 14)),)))
    assert [entity.text for entity in found.entities] == ["p50", "CD4."]
    (found,) = tagger.tag(Document("d", text, sentences=(((0, 14),),)))
    assert [entity.text for entity in found.entities] == [text]


@pytest.mark.parametrize(
    ("typeset", "ascii"),
    [("NF-κB", "NF-kappaB"), ("TNF–α", "TNF-alpha"), ("IL‑2", "IL-2"), ("CD₄", "CD4")],
)
def test_typeset_names_are_read_as_their_ascii_spellings(tagger, typeset, ascii):
    ours, plain = tagger.tag([f"{name} is made by monocytes." for name in (typeset, ascii)])
    assert ours.entities[0].text == typeset
    assert [e.score for e in ours.entities] == [e.score for e in plain.entities]


@pytest.mark.parametrize(
    "opening", ["\u200c", "❤\ufe0f😀", "\u00a0\u00a0", "a\r\nb", "\ufeff", "\udc80"]
)
def test_offsets_index_the_users_text(tagger, opening):
    expected = [("NF-kappaB", "protein"), ("T cells", "cell_type")]
    assert named(tagger, f"{opening}\r\n\r\n{SENTENCE}")[-2:] == expected


def test_no_entity_crosses_a_passage(tagger):
    text = "We found NF-kappaB in resting T cells."
    (cut,) = tagger.tag(Document("d", text, passages=(Passage(0, 31), Passage(32, len(text)))))
    assert (9, 18, "protein") in mentions(cut)
    assert all(end <= 31 or start >= 32 for start, end, _ in mentions(cut))
    tokens = (((19, 21), (22, 29), (30, 31), (32, 37), (37, 38)),)
    (cut,) = tagger.tag(Document("d", text, sentences=tokens, passages=cut.passages))
    assert all(end <= 31 or start >= 32 for start, end, _ in mentions(cut))


def test_blank_texts_and_no_texts(tagger):
    assert [document.entities for document in tagger.tag(["", " \n"])] == [(), ()]
    assert list(tagger.tag([])) == []


def test_unseen_characters_and_a_giant_token_are_just_tokens(tagger):
    for word in ("未知", "x" * 300_000):
        assert named(tagger, f"{word} is made by monocytes.")[-1] == ("monocytes", "cell_type")


def test_an_enormous_sentence_is_read_to_its_end(tagger):
    text = "expression requires IL-2, " * 3000
    short, long, _ = tagger.tag([SENTENCE, text, SENTENCE])
    assert len(short.entities) == 2
    assert sum(entity.text == "IL-2" for entity in long.entities) > 2900
    assert long.entities[-1].end > len(text) - 100


@given(st.lists(TEXTS, min_size=2, max_size=5))
def test_entities_do_not_depend_on_the_rest_of_the_batch(tagger, texts):
    for text, together in zip(texts, tagger.tag(texts), strict=True):
        (alone,) = tagger.tag([text])
        assert mentions(alone) == mentions(together)
        scores = [entity.score for entity in together.entities]
        assert [entity.score for entity in alone.entities] == pytest.approx(scores, abs=2e-3)


def test_batches_of_any_shape_share_two_graphs(tagger, monkeypatch):
    traces, find = [], graph.Graph.find_in_text

    def counted(self, texts, route):
        traces.append(route.is_short)
        return find(self, texts, route)

    monkeypatch.setattr(graph.Graph, "find_in_text", counted)
    fresh = Tagger(tagger.model)
    for size in range(100):
        list(fresh.tag([SENTENCE * (60 - size % 60)] * (1 + size % 7)))
    assert traces == [False, True]


def test_batches_blocks_and_groups_keep_the_order(tagger, corpus_file, monkeypatch):
    texts = [document.text for document in read_inputs(corpus_file)] * 3
    expected = list(map(mentions, tagger.tag(texts)))
    monkeypatch.setattr(batching, "BATCH_CHARACTERS", 700)
    for name, size in (("_BLOCK_TOKENS", 50), ("_GROUP_SENTENCES", 3), ("_GROUP_WORDS", 5)):
        monkeypatch.setattr(graph, name, size)
    assert list(map(mentions, Tagger(tagger.model).tag(texts))) == expected


def test_an_endless_stream_is_read_only_a_little_ahead(tagger, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_CHARACTERS", 100)
    counter = itertools.count()
    tagged = tagger.tag(SENTENCE for _ in counter)
    assert [document.id for document in itertools.islice(tagged, 3)] == ["1", "2", "3"]
    assert next(counter) < 30


def test_the_minimum_score_filters(tagger):
    text = f"{SENTENCE} tumor binds cells. T in 4 requires alpha B. necrosis protein lymphocytes"
    (everything,) = tagger.tag([text])
    best = max(entity.score for entity in everything.entities)
    (kept,) = tagger.tag([text], min_score=best)
    assert kept.entities == tuple(e for e in everything.entities if e.score == best)
    assert len(kept.entities) < len(everything.entities)


@pytest.mark.parametrize("count", [1, 40])
def test_texts_before_a_fault_of_their_source_are_not_lost(tagger, monkeypatch, count):
    def texts():
        yield from [SENTENCE] * count
        raise OSError("the connection is lost")

    monkeypatch.setattr(batching, "BATCH_CHARACTERS", 400)
    tagged = tagger.tag(texts())
    assert [len(next(tagged).entities) for _ in range(count)] == [2] * count
    with pytest.raises(OSError, match="connection"):
        next(tagged)


def test_wrong_input_is_named(tagger):
    with pytest.raises(BionerError, match="document big has over 10,000,000 characters"):
        next(tagger.tag([Document("big", "x" * (MAX_DOCUMENT_CHARACTERS + 1))]))
    with pytest.raises(TypeError, match="text 2 is a bytes"):
        list(tagger.tag(["a", b"b"]))
    with pytest.raises(BionerError, match="from 0 to 1, not 50"):
        tagger.tag(["a"], min_score=50)


def test_a_dataframe_goes_in_and_one_comes_out(tagger):
    frame = pd.DataFrame(
        {
            "PMID": [11, 12, 13],
            "Abstract": [SENTENCE, None, "IL-2 binds p50."],
            "year": [None, 1, 2],
        }
    ).astype({"year": "Int64"})
    found = tagger.tag_frame(frame)
    assert list(found.columns) == ["id", "start", "end", "label", "text", "score", "year"]
    assert found.drop(columns="score").iloc[[0, -1]].values.tolist() == [
        ["11", 9, 18, "protein", "NF-kappaB", pd.NA],
        ["13", 11, 14, "protein", "p50", 2],
    ]
    assert list(map(str, found.dtypes)) == [
        "str",
        "int64",
        "int64",
        "str",
        "str",
        "float64",
        "Int64",
    ]
    assert tagger.tag_frame(frame[:0]).dtypes.equals(found.dtypes[:6])


def test_a_pickle_holds_the_model_and_is_the_same_each_time(trained_folder, tmp_path, tagger):
    pickled = pickle.dumps(Tagger.load(shutil.copytree(trained_folder, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    assert pickled == pickle.dumps(tagger)  # so that `datasets` can cache by it
    for other in (pickle.loads(pickled), copy.deepcopy(tagger)):
        assert named(other, SENTENCE) == [("NF-kappaB", "protein"), ("T cells", "cell_type")]


def test_it_works_in_a_spawned_worker(tagger):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        frame = pool.apply_async(tagger.tag_frame, [SENTENCE]).get(120)
    assert frame.text.tolist() == ["NF-kappaB", "T cells"]


def test_a_forked_worker_is_refused_at_once(tagger, trained_folder):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for call, argument in ((tagger.tag_frame, SENTENCE), (Tagger.load, trained_folder)):
            with pytest.raises(BionerError, match=r"forked.*spawn"):
                pool.apply_async(call, [argument]).get(20)


def test_ctrl_c_does_not_wait_for_a_long_document():
    sizes = []

    def find(texts):
        sizes.append(sum(map(len, texts)))
        time.sleep(0.05)
        if len(sizes) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)
        return graph.Found(*[np.zeros(0, int)] * 5)

    def find_in_turn(texts, lock=threading.Lock()):  # noqa: B008
        with lock:
            return find(texts)

    with pytest.raises(KeyboardInterrupt):
        list(
            Tagger(Chain.after(EntityStage((), find_in_turn), {}, Plan())).tag(
                ["a " * 4_000_000] * 2
            )
        )
    assert sum(sizes) < 2_000_000
