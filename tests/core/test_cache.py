"""The kernel cache, from fresh processes, on a copy of the shared parts that a test may edit."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import clew
from clew._core import cache

KERNEL = """
from clew._core.jit import kernel
from clew._core.step import STEP

@kernel
def add(number):
    return number + STEP
"""
# It prints the answer, and 1 if the kernel came from the cache.
SCRIPT = "import sys, clew._core.sample as s; print(s.add(1), int('numba' not in sys.modules))"


@pytest.fixture
def core(tmp_path):
    source = Path(clew.__file__).parent
    shutil.copytree(source / "_core", tmp_path / "clew" / "_core")
    shutil.copy(source / "__init__.py", tmp_path / "clew")
    (tmp_path / "clew/_core/sample.py").write_text(KERNEL)
    (tmp_path / "clew/_core/step.py").write_text("STEP = 1")
    return tmp_path


def start(core, folder="cache", source=None, **settings):
    settings |= {"PYTHONPATH": str(source or core), "CLEW_CACHE_DIR": str(core / folder)}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True)


def answer_and_hits(process):
    return tuple(map(int, process.communicate()[0].split()))


def test_the_cache_serves_until_an_imported_module_changes_or_it_is_damaged(core):
    racing = [start(core), start(core)]
    assert [answer_and_hits(process)[0] for process in racing] == [2, 2]
    assert answer_and_hits(start(core)) == (2, 1)
    (core / "clew/_core/step.py").write_text("STEP = 5")
    assert answer_and_hits(start(core)) == (6, 0)
    for entry in (core / "cache/compiled").iterdir():
        entry.write_bytes(entry.read_bytes()[:-20])
    assert answer_and_hits(start(core)) == (6, 0)


def test_a_zipped_release_never_runs_the_last_one_s_code(core):
    for step in (1, 5):
        (core / "clew/_core/step.py").write_text(f"STEP = {step}")
        archive = shutil.make_archive(core / "release", "zip", core, "clew")
        assert answer_and_hits(start(core, source=archive)) == (1 + step, 0)


def test_kernels_run_with_no_writable_folder(core):
    (core / "file").touch()
    assert answer_and_hits(start(core, "file/cache")) == (2, 0)


def test_code_for_another_processor_is_not_run(core):
    assert answer_and_hits(start(core, NUMBA_CPU_NAME="generic")) == (2, 0)
    assert answer_and_hits(start(core)) == (2, 0)


def test_kernels_compile_though_numba_is_switched_off(core):
    assert answer_and_hits(start(core, NUMBA_DISABLE_JIT="1")) == (2, 0)


def test_a_wheel_s_entries_serve_with_an_empty_cache(core):
    assert answer_and_hits(start(core)) == (2, 0)
    (core / "cache/compiled").rename(core / "clew/_core/prebuilt")
    assert answer_and_hits(start(core)) == (2, 1)


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))
    cache.store("key", b"content")
    assert cache.load("key") == b"content"
    return tmp_path / "compiled"


def test_the_sweep_removes_only_clew_s_own_old_entries(entries):
    foreign = [entries / "thesis.txt", entries / ("a" * 40), entries.parent / "notes"]
    for file in (*foreign, entries / cache.entry_name("key")):
        file.touch()
        os.utime(file, (0, 0))
    cache._sweep.cache_clear()
    cache.store("another", b"content")
    assert all(file.exists() for file in foreign)
    assert (cache.holds("key"), cache.holds("another")) == (False, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
@pytest.mark.parametrize("part", ["..", ".", cache.entry_name("key")])
def test_nothing_is_loaded_from_where_others_can_write(entries, part):
    (entries / part).chmod(0o777)
    with warnings.catch_warnings(record=True) as caught:
        assert cache.load("key") is None
    assert ["other users" in str(each.message) for each in caught] == [True] * ("cache" not in part)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX owners")
def test_nothing_is_loaded_from_another_user_s_folder(entries, monkeypatch):
    if os.geteuid() == 0:
        os.chown(entries, 12345, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 12345)
    with pytest.warns(RuntimeWarning, match="other users"):
        assert cache.load("key") is None


def test_an_entry_cannot_pass_for_another(entries):
    (entries / cache.entry_name("key")).rename(entries / cache.entry_name("other"))
    assert cache.load("other") is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX accounts")
def test_with_no_home_folder_nothing_is_kept_or_made(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "CLEW_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    cache.store("key", b"content")
    assert (cache.load("key"), cache.holds("key"), os.listdir()) == (None, False, [])
