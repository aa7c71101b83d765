import contextlib
import dataclasses
import html
import itertools

import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.corpora import pubtator
from bioner_tf.data.formats.json_records import jsonl
from experiments.checks.fuzz import campaign, oracles, targets
from experiments.checks.fuzz.campaign import explore


def run(target, folder, count):
    files = {}
    explore(targets.make_trial(target, folder), "seed", count, files, shrink=False)
    return files


@pytest.mark.parametrize("target", targets.NAMES)
def test_a_short_run_finds_nothing(tmp_path, target):
    assert run(target, tmp_path, 10)


@pytest.fixture
def break_reader(monkeypatch):
    def install(breakage):
        read = jsonl.read
        monkeypatch.setattr(jsonl, "read", lambda *arguments: breakage(read(*arguments)))

    return install


def test_a_finding_is_shrunk_saved_and_fails_the_run(tmp_path, monkeypatch, break_reader):
    break_reader(shifted)
    monkeypatch.setattr(campaign, "FINDINGS", tmp_path)
    with pytest.raises(BionerError, match="findings in jsonl"):
        campaign.fuzz(0, ["jsonl"], 0, None, str(tmp_path / "result.json"))
    assert "not at its offsets" in (tmp_path / "jsonl-0/traceback.log").read_text()
    (saved,) = (tmp_path / "jsonl-0").glob("*.jsonl")
    assert b"entities" in saved.read_bytes()


def shifted(records):
    for record in records:
        if entities := getattr(record, "entities", ()):
            moved = dataclasses.replace(entities[0], start=entities[0].start + 1)
            record = dataclasses.replace(record, entities=(moved,))
        yield record


def until_the_first_fault(records):
    for record in records:
        yield record
        if isinstance(record, BionerError):
            return


def deaf_to_damage(records):
    with contextlib.suppress(EOFError, BionerError):
        yield from (each for each in records if "cut off" not in str(each))


def greedy(records):
    bytes(50_000_000)
    return records


def endless(records):
    for _ in itertools.count():
        pass


@pytest.mark.parametrize(
    ("breakage", "kind"),
    [
        (shifted, "not at its offsets"),
        (lambda records: itertools.islice(records, 1), "lost silently"),
        (lambda records: (each for each in records if hasattr(each, "text")), "lost silently"),
        (until_the_first_fault, "lost silently"),
        (deaf_to_damage, "gzip damage passes"),
        (lambda records: iter([jsonl.Origin("other").error("bad")]), "does not name the file"),
        (greedy, "memory out of proportion"),
        (endless, "time out of proportion"),
    ],
)
def test_a_broken_reader_is_caught(tmp_path, monkeypatch, break_reader, breakage, kind):
    break_reader(breakage)
    monkeypatch.setattr(targets, "_write", lambda *_: None)
    monkeypatch.setattr(oracles, "_SECONDS", 0.2)
    with pytest.raises(oracles.Finding, match=kind):
        run("jsonl", tmp_path, 500)


def refuse(_):
    raise BionerError("no")


@pytest.mark.parametrize(
    ("module", "name", "broken", "kind"),
    [
        (pubtator, "one_line", str.upper, "pubtator changes"),
        (pubtator, "write", refuse, "pubtator refuses"),
        (pubtator, "warn_unwritten", lambda *_: None, "pubtator loses"),
        (html, "escape", lambda text, *_, **__: text, "becomes markup"),
    ],
)
def test_a_broken_writer_is_caught(tmp_path, monkeypatch, module, name, broken, kind):
    monkeypatch.setattr(module, name, broken)
    with pytest.raises(oracles.Finding, match=kind):
        run("jsonl", tmp_path, 500)


@pytest.mark.parametrize(
    "sentences",
    [[[(0, 1)]], [[(2, 3), (0, 1)]], [[(0, 3)]], [[(0, 1), (2, 4)]], [[(0, 1), (2, 3)], []]],
)
def test_wrong_tokens_are_caught(sentences):
    oracles.check_tokens("a b", [[(0, 1), (2, 3)]], 2)
    with pytest.raises(oracles.Finding):
        oracles.check_tokens("a b", sentences, 2)
