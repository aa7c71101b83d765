import errno
from pathlib import Path

import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import atomic_path, locked_folder, write_text


def test_text_is_written_into_new_folders(tmp_path):
    write_text(tmp_path / "new/a.txt", "κB")
    assert [path.read_bytes() for path in (tmp_path / "new").iterdir()] == ["κB".encode()]


def test_a_folder_appears_only_when_whole(tmp_path):
    with atomic_path(tmp_path / "model") as draft:
        draft.mkdir()
        (draft / "weights").write_text("1")
        assert not (tmp_path / "model").exists()
    assert (tmp_path / "model/weights").read_text() == "1"


@pytest.mark.parametrize("make", ["touch", "mkdir"])
def test_an_interruption_leaves_only_the_earlier_file(tmp_path, make):
    write_text(tmp_path / "a", "earlier")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a") as draft:
        getattr(draft, make)()
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_text(tmp_path / "link", "a")
    assert (tmp_path / "target").read_text() == "a"


def test_a_full_disk_names_the_output_and_keeps_the_earlier_file(tmp_path, full_device):
    write_text(tmp_path / "a", "earlier")
    with (
        pytest.raises(BionerError, match=r"/a: cannot write here \(No space left on device\)"),
        atomic_path(tmp_path / "a") as draft,
    ):
        draft.symlink_to(full_device)
        draft.write_text("later")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_draft_is_never_named_and_other_files_keep_their_faults(tmp_path):
    (tmp_path / "a").mkdir()
    with (
        pytest.raises(BionerError, match=r"/a: cannot write here \(Is a directory\)"),
        atomic_path(tmp_path / "a") as draft,
    ):
        draft.touch()
    with pytest.raises(FileNotFoundError, match="input"), atomic_path(tmp_path / "b"):
        (tmp_path / "input").read_text()


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_text(tmp_path / "a", "text")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_descriptor_that_appends_keeps_what_is_there(tmp_path):
    (tmp_path / "log").write_text("earlier ")
    with (tmp_path / "log").open("a") as log:
        write_text(Path(f"/dev/fd/{log.fileno()}"), "later")
    assert (tmp_path / "log").read_text() == "earlier later"


def test_a_folder_that_cannot_be_locked_is_still_used(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", flock)
    with locked_folder(tmp_path / "new"):
        assert (tmp_path / "new").is_dir()


def test_a_read_only_file_is_not_replaced(tmp_path):
    write_text(tmp_path / "a", "earlier")
    (tmp_path / "a").chmod(0o444)
    (tmp_path / "link").symlink_to("a")
    for name in ("a", "link"):
        with pytest.raises(BionerError, match=f"{name}: is read-only"):
            write_text(tmp_path / name, "later")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 2


def test_the_longest_name_can_be_written(tmp_path):
    write_text(path := tmp_path / ("é" * 127), "a")
    assert path.read_text() == "a"


def test_a_lock_keeps_a_second_run_out_and_adds_no_file(tmp_path):
    with locked_folder(tmp_path):
        assert not list(tmp_path.iterdir())
        with pytest.raises(BionerError, match="another run"), locked_folder(tmp_path):
            pass
    with locked_folder(tmp_path):
        pass
