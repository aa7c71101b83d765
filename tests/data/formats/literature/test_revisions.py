import gzip
import io
import random
import tracemalloc

import pytest

from bioner_tf.data.formats import read_inputs
from bioner_tf.data.formats.literature import revisions


def pubmed(citations, deleted=()):
    """From (PMID, version, title) and (PMID, version)."""
    articles = "".join(
        f'<PubmedArticle><MedlineCitation Status="x">\n <PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle></Article><CommentsCorrections>"
        '<PMID Version="1">1</PMID></CommentsCorrections></MedlineCitation></PubmedArticle>\n'
        for pmid, version, title in citations
    )
    gone = "".join(f'<PMID Version="{version}">{pmid}</PMID>\n' for pmid, version in deleted)
    comment = "<!-- <DeleteCitation><PMID>2</PMID></DeleteCitation> -->"
    ending = f"<DeleteCitation>{gone}</DeleteCitation></PubmedArticleSet>"
    return f"<PubmedArticleSet>{comment}{articles}{ending}".encode()


@pytest.mark.parametrize("seed", range(30))
def test_the_result_is_that_of_applying_each_file_in_turn(tmp_path, monkeypatch, seed):
    chance, database = random.Random(seed), {}
    monkeypatch.setattr(revisions, "_CHUNK", chance.choice([1, 7, 100, 10_000]))
    keys = [(pmid, version) for pmid in range(1, 7) for version in (1, 1, 1, 2, 3)]
    for number in range(4):
        held = [(*key, f"{number}.{at}") for at, key in enumerate(chance.choices(keys, k=6))]
        deleted = chance.sample(keys, chance.randrange(4))
        (tmp_path / f"{number}.xml.gz").write_bytes(gzip.compress(pubmed(held, deleted)))
        database |= {(pmid, version): title for pmid, version, title in held}
        database = {key: title for key, title in database.items() if key not in deleted}
    newest = {str(pmid): title for (pmid, _), title in sorted(database.items())}
    assert sorted((each.id, each.text) for each in read_inputs(tmp_path)) == sorted(newest.items())


def test_nlm_s_numbers_give_the_order_and_other_formats_are_left_alone(tmp_path):
    update, baseline = tmp_path / "pubmed26n1300.xml", tmp_path / "pubmed26n0001.xml"
    update.write_bytes(pubmed([(1, 1, "new")]))
    baseline.write_bytes(pubmed([(1, 1, "old")]))
    (tmp_path / "a.csv").write_text("id,text\n1,mine\n")
    (tmp_path / "1.xml").write_text("<article><body>full</body></article>")
    inputs = [tmp_path / "a.csv", tmp_path / "1.xml", update, baseline]
    assert [each.text for each in read_inputs(inputs)] == ["mine", "full", "new"]


def test_a_revision_that_is_cut_off_does_not_displace_the_citation(tmp_path):
    (tmp_path / "a.xml").write_bytes(pubmed([(1, 1, "old")]))
    (tmp_path / "b.xml").write_bytes(pubmed([(1, 1, "new")]).partition(b"new")[0])
    errors = []
    assert [each.text for each in read_inputs(tmp_path, on_error=errors.append)] == ["old"]
    assert len(errors) == 1


def test_a_lone_file_gives_each_pmid_once_too(tmp_path):
    held = [(1, 1, "old"), (1, 1, "new"), (2, 2, "second"), (2, 1, "first"), (3, 1, "gone")]
    (tmp_path / "a.xml").write_bytes(pubmed(held, [(3, 1)]))
    assert [each.text for each in read_inputs(tmp_path)] == ["new", "second"]


def test_a_scan_lists_only_the_citations_own_pmids():
    found = revisions.scan(io.BytesIO(pubmed([(5, 1, "a"), (6, 1, "b")], [(7, 1)])), "a.xml")
    assert (list(found.held), list(found.deleted)) == ([5, 6], [7])


def test_memory_is_a_few_bytes_a_pmid():
    def citations(name):
        return revisions.Citations(range(int(name) * 10_000, (int(name) + 1) * 10_000))

    tracemalloc.start()
    result = revisions.outdated([*map(str, range(10)), "3"], citations)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [len(keys) for keys in result] == [0, 0, 0, 10_000, *[0] * 7]
    assert peak < 4 * 100_000
