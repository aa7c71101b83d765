import pytest

from bioner_tf.bulk.inputs import find_inputs
from bioner_tf.core.errors import BionerError

NAMES = ("top.jsonl", "2024/a.jsonl", "2024/x/b.jsonl", ".saved/c.jsonl", "2024/.d.jsonl")


def found(pattern):
    return sorted(each.path.rpartition("/")[2][0] for each in find_inputs([pattern], None, never))


def never(_):
    return False


@pytest.mark.parametrize(
    ("pattern", "initials"),
    [
        ("*.jsonl", "t"),
        ("*/*.jsonl", "a"),
        ("**/*.jsonl", "abt"),
        ("**.jsonl", "abt"),
        ("**", "abt"),
        ("20**.jsonl", "ab"),
        ("**/x/**/*.jsonl", "b"),
        (".saved/*", "c"),
    ],
)
def test_a_pattern_means_the_same_on_disk_and_in_a_bucket(
    write_input, tmp_path, bucket, pattern, initials
):
    for name in NAMES:
        bucket[f"memory://in/{name}"] = write_input(name).read_bytes()
    assert found(f"{tmp_path}/in/{pattern}") == found(f"memory://in/{pattern}") == list(initials)


def test_a_local_pattern_follows_links_and_may_match_folders(write_input, tmp_path):
    write_input("2024/a.jsonl")
    (tmp_path / "in/2025").symlink_to(write_input("../elsewhere/b.jsonl").parent)
    assert found(f"{tmp_path}/in/*/*.jsonl") == found(f"{tmp_path}/in/20*") == ["a", "b"]


def test_a_file_beside_matched_folders_does_not_hide_them(write_input, tmp_path, caplog):
    for name in NAMES:
        write_input(name)
    (tmp_path / "in/empty").mkdir()
    assert found(f"{tmp_path}/in/*") == ["a", "b", "t"]
    assert not caplog.messages


def test_a_matched_folder_with_nothing_to_read_stops_no_other(write_input, tmp_path, caplog):
    write_input("a.jsonl")
    write_input("figures/b.png")
    assert found(f"{tmp_path}/in/*") == ["a"]
    assert "skipped 1 of its files for their suffix, first 'b.png'" in caplog.text
    with pytest.raises(BionerError, match="known suffix"):
        found(f"{tmp_path}/in/f*")


def test_loops_of_links_end_and_a_dangling_one_is_left_to_a_worker(write_input, tmp_path):
    folder = write_input("2024/a.jsonl").parent
    for name in ("up", "again", "more"):
        (folder / name).symlink_to(folder.parent)
    (folder / "gone.jsonl").symlink_to(tmp_path / "nowhere")
    assert found(f"{tmp_path}/in/**/*.jsonl") == ["a", "g"]
    assert found(f"{folder}/gone.jsonl") == ["g"]


@pytest.mark.parametrize("pattern", ["*/*.jsonl", "**/*.jsonl", "**.jsonl", "20*/**", "*/a.jsonl"])
def test_a_folder_that_a_pattern_may_not_search_is_named_once(
    write_input, tmp_path, monkeypatch, caplog, pattern
):
    write_input("2024/a.jsonl")
    closed = tmp_path / "in/2025"
    closed.mkdir()
    # Permissions do not bind root.
    monkeypatch.setattr("os.access", lambda path, _: path != closed)
    assert found(f"{tmp_path}/in/{pattern}") == ["a"]
    assert caplog.messages == [f"{closed}: skipped, since you may not read this folder"]


def test_a_named_folder_that_may_not_be_read_is_refused(write_input, monkeypatch):
    folder = write_input("a.jsonl").parent
    monkeypatch.setattr("os.access", lambda path, _: path != folder)
    with pytest.raises(BionerError, match="in: Permission denied"):
        found(str(folder))
