import os
from pathlib import Path

import pytest

from optest.errors import OptestError
from optest.files import require_writable, write_atomically, write_pieces


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path, monkeypatch):
    path = tmp_path / "results.json"
    write_atomically(path, "old")

    def full(*paths):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(OptestError, match=r"cannot write .*results.json: No space left"):
        write_atomically(path, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("results.json", "old")]


def test_a_reader_keeps_the_whole_old_file(tmp_path):
    path = tmp_path / "results.json"
    write_atomically(path, "old")
    with path.open() as reader:
        write_atomically(path, "new")
        assert (reader.read(), path.read_text()) == ("old", "new")


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write_atomically(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "text"


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_atomically(tmp_path / "pipe", "text")
        assert reader.read() == "text"


def test_a_log_behind_a_descriptor_is_added_to(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("earlier", file=log, flush=True)
        write_atomically(Path(f"/dev/fd/{log.fileno()}"), "text")
    assert (tmp_path / "log").read_text() == "earlier\ntext"


@pytest.mark.parametrize(("name", "cause"), [("", "it is a folder"), ("missing/out.json", "there is no folder")])
def test_an_unwritable_path_is_refused_beforehand(tmp_path, name, cause):
    with pytest.raises(OptestError, match=cause):
        require_writable(tmp_path / name)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode_and_is_no_more_open_meanwhile(tmp_path, mode):
    path = tmp_path / "results.json"
    path.touch()
    path.chmod(mode)
    write_pieces(path, (f"{each.stat().st_mode & 0o777 & ~mode}" for _ in "a" for each in tmp_path.iterdir()))
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, "00")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(tmp_path):
    (path := tmp_path / "lock").touch()
    os.chown(path, 1234, 567)
    write_atomically(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 567)


@pytest.mark.parametrize("write", [require_writable, lambda path: write_atomically(path, "new")])
def test_a_read_only_file_is_refused(tmp_path, write):
    (path := tmp_path / "lock").touch(0o444)
    with pytest.raises(OptestError, match="it is read-only"):
        write(path)
    assert not path.read_text()
