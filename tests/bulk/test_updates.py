"""PubMed's baseline with its update files."""

import gzip
import json
import random

import pytest

from bioner_tf.bulk import citations, model, storage


@pytest.fixture(autouse=True)
def seen(monkeypatch):
    """The id of each document that reaches the tagger."""
    ids = []

    class Watching:
        def tag(self, documents, min_score, labels):
            return (ids.append(document.id) or document for document in documents)

    monkeypatch.setattr(model.StoredModel, "tagger", lambda self: Watching())
    monkeypatch.setattr(citations, "SMALLEST_STORED_BYTES", 0)
    return ids


@pytest.fixture
def pubmed(tmp_path):
    """Writes file number `n`, in which every title is that number."""

    def write(n, held, deleted=(), name="in/pubmed26n{:04}.xml.gz"):
        articles = "".join(
            f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>'
            f"<ArticleTitle>{n}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
            for pmid in held
        )
        gone = "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in deleted)
        deletions = f"<DeleteCitation>{gone}</DeleteCitation>"
        xml = f"<PubmedArticleSet>{articles}{deletions}</PubmedArticleSet>"
        path = tmp_path / name.format(n)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(xml.encode()))
        return path

    return write


def results(out):
    lines = [line for path in out.glob("*.jsonl") for line in path.read_text().splitlines()]
    return sorted((record["id"], record["text"]) for record in map(json.loads, lines))


def test_the_shared_example(bulk, shared, out, monkeypatch):
    monkeypatch.setattr(citations, "SMALLEST_STORED_BYTES", 100_000)
    assert bulk(shared / "cases/inputs/updates")[::2] == (0, "")
    assert [(id, "Revised" in text) for id, text in results(out)] == [("1", False), ("2", True)]


def test_a_lone_file_gives_each_citation_once_too(bulk, pubmed, out):
    bulk(pubmed(1, [1, 2, 1, 3], [3]))
    assert results(out) == [("1", "1"), ("2", "1")]


def test_outdated_citations_are_never_tagged(bulk, pubmed, out, seen):
    counts = bulk(pubmed(2, [2], [3]), pubmed(1, [1, 2, 3]))[1]
    assert counts.endswith("2 read = 2 tagged + 0 refused\n")
    assert results(out) == [("1", "1"), ("2", "2")]
    assert sorted(seen) == ["1", "2"]


@pytest.mark.parametrize("names_all", [True, False])
def test_a_new_update_is_all_that_is_scanned_and_tagged(
    bulk, pubmed, out, seen, monkeypatch, names_all
):
    bulk(pubmed(1, [1, 2, 3]), pubmed(2, [4]))
    update, scanned, scan = pubmed(3, [2], [3]), [], citations.scan
    monkeypatch.setattr(citations, "scan", lambda *given: scanned.append(given[1]) or scan(*given))
    seen.clear()
    for _ in range(2):
        assert bulk(update.parent if names_all else update)[::2] == (0, "")
        assert results(out) == [("1", "1"), ("2", "3"), ("4", "2")]
        assert (seen, scanned) == (["2"], [str(update)])


def test_the_order_does_not_depend_on_the_files_that_a_run_names(bulk, pubmed, out):
    first, second = (pubmed(n, [1], name="in/{}.xml.gz") for n in (1, 2))
    for path in (first, second, first):
        bulk(path)
    assert results(out) == [("1", "2")]


def test_a_damaged_list_is_made_again(bulk, pubmed, out):
    bulk(pubmed(1, [1, 2]), update := pubmed(2, [2]))
    for stored in out.glob(".receipts/*.pmids"):
        stored.write_bytes(stored.read_bytes()[:-3])
    assert "2 (2 finished" in bulk(update.parent)[1]


def test_any_history_of_files_gives_what_they_say_now(bulk, pubmed, out):
    """The answer comes from applying the files to a dict, in the order of their numbers."""
    chance, files = random.Random(0), {}
    for _ in range(12):
        n = chance.randrange(4)
        if n in files and len(files) > 1 and chance.random() < 0.5:
            files.pop(n)[0].unlink()
        else:
            held, deleted = chance.sample(range(1, 9), 4), chance.sample(range(1, 9), 1)
            files[n] = (path := pubmed(n, held, deleted)), held, deleted
        expected = {}
        for number, (_, held, deleted) in sorted(files.items()):
            expected |= {str(pmid): str(number) for pmid in held}
            expected.pop(str(deleted[0]), None)
        assert bulk(path.parent)[0] == 0
        if len(files) > 1:
            assert results(out) == sorted(expected.items())


@pytest.mark.parametrize("update_goes", [False, True])
def test_a_stopped_run_goes_on_with_the_files_that_it_did_not_name(
    bulk, pubmed, out, monkeypatch, update_goes
):
    """The run stops just as the baseline's new output is to get its name."""
    move = storage.move

    def stop(source, destination):
        if destination.startswith(f"{out}/pubmed26n0001"):
            raise OSError("stopped")
        move(source, destination)

    bulk(pubmed(1, [1, 2]), first := pubmed(2, [2]))
    if update_goes:
        first.unlink()
    second = pubmed(3, [1])
    with monkeypatch.context() as patch:
        patch.setattr(storage, "move", stop)
        assert "stopped" in bulk(second)[2]
    assert bulk(second)[0] == 0
    assert results(out) == [("1", "3"), ("2", "1" if update_goes else "2")]
    assert not (out / ".receipts/owed").exists()
