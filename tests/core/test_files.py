import os
import subprocess
import sys

import pytest

from clew._core.files import write_whole


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "kept").write_text("old")

    def fail_halfway():
        with write_whole(tmp_path / "kept") as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="kept"):
        fail_halfway()
    assert contents(tmp_path) == {"kept": "old"}


def test_the_next_write_removes_the_draft_of_a_killed_one(tmp_path):
    script = (
        "import os, sys; from clew._core.files import write_whole\n"
        "with write_whole(sys.argv[1]) as file: file.write(b'half'); file.flush(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "kept"])
    assert list(contents(tmp_path).values()) == ["half"]
    with write_whole(tmp_path / "kept") as file:
        file.write(b"whole")
    assert contents(tmp_path) == {"kept": "whole"}


def test_two_writers_leave_each_other_s_drafts_alone(tmp_path):
    with write_whole(tmp_path / "kept") as first:
        first.write(b"first")
        with write_whole(tmp_path / "kept") as second:
            second.write(b"second")
        assert (tmp_path / "kept").read_text() == "second"
    assert contents(tmp_path) == {"kept": "first"}


def test_a_read_only_file_is_not_replaced(tmp_path):
    (tmp_path / "kept").write_text("old")
    (tmp_path / "kept").chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"), write_whole(tmp_path / "kept"):
        pass
    assert contents(tmp_path) == {"kept": "old"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_private_file_stays_private_while_it_is_written(tmp_path):
    (tmp_path / "kept").touch(0o600)
    with write_whole(tmp_path / "kept") as file:
        assert os.stat(file.name).st_mode & 0o777 == 0o600
    assert (tmp_path / "kept").stat().st_mode & 0o777 == 0o600
