import random
import subprocess
import sys
import time

import pytest

from bioner_tf.cli.main import main
from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import locked_folder
from bioner_tf.lexicon import locate, version_of
from bioner_tf.lexicon.building import build_lexicon
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.sources.reading import Source


@pytest.fixture
def table(tmp_path):
    (tmp_path / "drugs.csv").write_text("id,name\nx:1,aspirin\n")
    return f"Drug={tmp_path / 'drugs.csv'}"


def test_the_command_builds_in_the_cache_and_counts(published, cache, capsys):
    assert locate(None) is None
    assert main(["lexicon", *map(str, published.values())]) == 0
    shown, log = capsys.readouterr()
    counts = {label: int(count) for count, label in map(str.split, shown.splitlines()[:-1])}
    assert counts == {"Disease": 5, "Chemical": 3, "Gene": 8, "Species": 5, "CellLine": 1}
    assert (locate(None), log) == (cache, "")
    assert version_of(cache) in shown


def test_the_version_follows_the_content(published, lexicon, tmp_path):
    files = list(map(Source, published.values()))
    build_lexicon(files, tmp_path)
    assert version_of(tmp_path) == version_of(lexicon)
    build_lexicon(files[1:], tmp_path)
    assert version_of(tmp_path) != version_of(lexicon)


def test_it_says_what_a_rebuild_loses(published, table, capsys):
    assert main(["lexicon", str(published["cellosaurus.txt"])]) == main(["lexicon", table]) == 0
    assert "replaces also had CellLine" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("argument", "fault"),
    [
        ("nowhere.csv", "no such file"),
        ("Drug=", "write LABEL=FILE"),
        (".", "this is a folder"),
        ("Drug=empty.csv", "holds no concepts"),
        ("mondo.obo", "only adds names to MeSH's"),
    ],
)
def test_a_failed_rebuild_leaves_the_old_one(table, cache, monkeypatch, capsys, argument, fault):
    assert main(["lexicon", table]) == 0
    old = version_of(cache)
    monkeypatch.chdir(cache.parent)
    (cache.parent / "empty.csv").write_text("id,name\n")
    (cache.parent / "mondo.obo").write_text("[Term]\nid: MONDO:1\nname: pox\n")
    assert main(["lexicon", argument]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert fault in line
    assert (version_of(cache), [each.name for each in cache.iterdir()]) == (old, ["lexicon.bin"])


def test_two_builds_do_not_share_a_folder(table, cache, capsys):
    with locked_folder(cache):
        assert main(["lexicon", table]) == 1
    assert "another run" in capsys.readouterr().err


def test_any_damage_is_refused_in_one_line(lexicon, tmp_path):
    whole, rng = (lexicon / "lexicon.bin").read_bytes(), random.Random(0)
    for at in (0, 19, len(whole) - 1, *rng.sample(range(len(whole)), 100)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :]):
            (tmp_path / "lexicon.bin").write_bytes(damaged)
            with pytest.raises(BionerError, match=r"lexicon\.bin: [^\n]*(again|upgrade)[^\n]*$"):
                Lexicon(tmp_path)


def test_a_half_built_one_is_refused(tmp_path):
    with pytest.raises(BionerError, match="no finished lexicon"):
        locate(tmp_path)


def test_an_open_lexicon_outlives_a_rebuild(table, published, cache):
    main(["lexicon", table])
    opened = Lexicon(cache)
    main(["lexicon", str(published["desc.gz"])])
    assert opened.concept(opened.number_of("Drug", "x:1"))[:2] == ("x:1", "aspirin")


# Two small lexicons in turn, without end, so that a kill may meet any step of a build.
BUILDS = """
import itertools, sys
from pathlib import Path
from bioner_tf.lexicon.building import Source, build_lexicon
for path in itertools.cycle(sys.argv[2:]):
    build_lexicon([Source(Path(path))], Path(sys.argv[1]))
    print(flush=True)
"""


def test_a_killed_build_leaves_a_whole_lexicon(published, tmp_path):
    files, versions = [published["desc.gz"], published["supp.gz"]], set()
    for path in files:
        build_lexicon([Source(path)], tmp_path)
        versions.add(version_of(tmp_path))
    rng = random.Random(0)
    for _ in range(4):
        command = [sys.executable, "-c", BUILDS, tmp_path, *files]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as build:
            assert build.stdout.readline()
            time.sleep(rng.uniform(0, 0.03))
            build.kill()
        assert Lexicon(tmp_path).version in versions
    build_lexicon([Source(files[0])], tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["lexicon.bin"]
